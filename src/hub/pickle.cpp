#include "hub/pickle.hpp"

#include <utility>

namespace pinna::hub {

// The pickle stack machine, for the opcodes of protocols 2 to 4 that Python itself writes.
class Unpickler::Machine {
 public:
  Machine(ByteReader& in, std::deque<Object>& objects) : in_(in), objects_(objects) {}

  const Object& run() {
    for (char code = 0; (code = in_.take(1).front()) != '.';) {
      if (!read_value(code) && !build(code) && !handle_memo_or_framing(code)) {
        reject(in_.file(), "not a PyTorch checkpoint, or a damaged one");
      }
    }
    return *pop();
  }

 private:
  static constexpr std::size_t kMaxObjects = 1 << 21;
  static constexpr std::size_t kMaxNameBytes = 256;
  static constexpr std::size_t kMaxArguments = 16;

  void require(bool condition) const {
    if (!condition) reject(in_.file(), "its list of tensors is damaged or too long");
  }

  bool push(Object object) {
    require(objects_.size() < kMaxObjects);
    stack_.push_back(&objects_.emplace_back(std::move(object)));
    return true;
  }

  Object* top() const {
    require(!stack_.empty());
    return stack_.back();
  }

  Object* pop() {
    Object* object = top();
    stack_.pop_back();
    return object;
  }

  std::vector<const Object*> pop(std::size_t count) {
    require(count <= stack_.size());
    std::vector<const Object*> items(stack_.end() - static_cast<std::ptrdiff_t>(count),
                                     stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<const Object*> pop_to_mark() {
    require(!marks_.empty());
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return pop(stack_.size() - mark);
  }

  // Names and argument lists are capped, or a small file could copy a large value many times.
  static std::string name(std::string_view text) {
    return std::string(text.substr(0, kMaxNameBytes));
  }

  bool push_integer(std::uint64_t value) {
    return push({Kind::integer, static_cast<std::int64_t>(value)});
  }
  bool push_string(std::size_t prefix) {
    return push({.kind = Kind::string, .text = name(in_.take(in_.number(prefix)))});
  }
  bool push_sequence(std::vector<const Object*> items) {
    return push({.kind = Kind::sequence, .items = std::move(items)});
  }
  bool push_global(std::string_view module, std::string_view member) {
    return push({.kind = Kind::global, .text = name(module) + '.' + name(member)});
  }

  bool push_with_arguments(Kind kind, const Object& arguments, std::string function) {
    if (arguments.items.size() > kMaxArguments) return push({});
    return push({.kind = kind, .text = std::move(function), .items = arguments.items});
  }

  bool read_value(char code) {
    switch (code) {
      case 'N':
      case '\x88':
      case '\x89':
      case '\x8F':  // None, True, False, an empty set.
        return push({});
      case 'G':  // A float.
        in_.take(8);
        return push({});
      case 'K':
        return push_integer(in_.number(1));
      case 'M':
        return push_integer(in_.number(2));
      case 'J':
        return push_integer(static_cast<std::int32_t>(in_.number(4)));
      case '\x8A': {
        ByteReader digits(in_.file(), in_.take(in_.number(1)));
        return digits.left() > 8 ? push({}) : push_integer(digits.number(digits.left()));
      }
      case 'U':
      case 'C':
      case '\x8C':
        return push_string(1);
      case 'X':
      case 'T':
      case 'B':
        return push_string(4);
      case 'c': {
        const std::string_view module = in_.line();
        return push_global(module, in_.line());
      }
      default:
        return false;
    }
  }

  bool append(const std::vector<const Object*>& items) {
    top()->items.insert(top()->items.end(), items.begin(), items.end());
    return true;
  }

  bool set_entries(const std::vector<const Object*>& items) {
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      if (items[i]->kind == Kind::string) top()->entries[items[i]->text] = items[i + 1];
    }
    return true;
  }

  bool build(char code) {
    switch (code) {
      case ')':
      case ']':
        return push_sequence({});
      case '}':
        return push({Kind::dictionary});
      case 't':
        return push_sequence(pop_to_mark());
      case '\x85':
      case '\x86':
      case '\x87':
        return push_sequence(pop(code - '\x84'));
      case 'a':
        return append(pop(1));
      case 'e':
      case '\x90':
        return append(pop_to_mark());
      case 's':
        return set_entries(pop(2));
      case 'u':
        return set_entries(pop_to_mark());
      case '\x93': {
        const auto parts = pop(2);
        return push_global(parts[0]->text, parts[1]->text);
      }
      case 'R':
      case '\x81': {
        const auto parts = pop(2);
        return push_with_arguments(Kind::call, *parts[1], parts[0]->text);
      }
      case 'Q':
        return push_with_arguments(Kind::persistent, *pop(), "");
      case 'b':  // An object's state, which no tensor needs.
        pop();
        return true;
      default:
        return false;
    }
  }

  bool handle_memo_or_framing(char code) {
    switch (code) {
      case '\x80':
      case '\x95':  // The protocol, and a frame's length.
        in_.take(code == '\x80' ? 1 : 8);
        return true;
      case '(':
        marks_.push_back(stack_.size());
        return true;
      case 'q':
      case 'r':
      case '\x94': {
        const std::uint64_t key = code == '\x94' ? memo_.size() : in_.number(code == 'q' ? 1 : 4);
        require(key < kMaxObjects);
        memo_[key] = top();
        return true;
      }
      case 'h':
      case 'j': {
        const auto found = memo_.find(in_.number(code == 'h' ? 1 : 4));
        require(found != memo_.end());
        stack_.push_back(found->second);
        return true;
      }
      default:
        return false;
    }
  }

  ByteReader& in_;
  std::deque<Object>& objects_;
  std::vector<Object*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, Object*> memo_;
};

const Unpickler::Object& Unpickler::read(ByteReader& in) {
  return Machine(in, objects_).run();
}

}  // namespace pinna::hub
