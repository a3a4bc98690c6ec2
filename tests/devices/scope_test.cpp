#include <ATen/ops/empty.h>
#include <ATen/ops/ones.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <thread>

#include "devices/fixture.hpp"
#include "support/errors.hpp"

namespace pinna::test {
namespace {

using testing::ElementsAre;

// These four show that the simulator would catch the faults that the other tests rule out.

TEST_F(Simulated, AnUnguardedReleaseTouchesDeviceZeroAndTrimsEveryDevice) {
  at::ones({1000}, at::Device("sim:2"));
  EXPECT_GT(sim::report(2).reserved_bytes, 0);
  c10::getDeviceAllocator(c10::kPrivateUse1)->emptyCache();
  EXPECT_THAT(touched(), ElementsAre(0, 2));
  EXPECT_EQ(sim::report(2).reserved_bytes, 0);
}

TEST_F(Simulated, AnIndexlessDeviceAndPinnedMemoryTouchTheCurrentDevice) {
  at::ones({1}, at::Device("sim"));
  EXPECT_THAT(touched(), ElementsAre(0));
  sim::reset();
  at::empty({1}, at::TensorOptions().pinned_memory(true));
  EXPECT_THAT(touched(), ElementsAre(0));
}

TEST_F(Simulated, MixedDevicesAndTooMuchMemoryAreRefused) {
  const at::Tensor one = at::ones({2}, at::Device("sim:1"));
  EXPECT_THROW(one.add(at::ones({2}, at::Device("sim:2"))), c10::Error);
  EXPECT_THROW(one.add(at::ones({2})), c10::Error);
  sim::set_capacity(1, 4096);
  EXPECT_THROW(at::ones({2000}, at::Device("sim:1")), c10::OutOfMemoryError);
}

TEST_F(Simulated, APinnedBufferThatIsReusedOrReadTooEarlyGivesAWrongResult) {
  const DeviceScope scope(Device::parse("sim:2"));
  const at::Tensor pinned = at::empty({1}, at::TensorOptions().pinned_memory(true)).fill_(1);
  const at::Tensor doubled = pinned.to(at::Device("sim:2"), at::kFloat, true).mul(2);
  pinned.fill_(5);
  EXPECT_EQ(scope.download(doubled).item<float>(), 10);
  pinned.copy_(doubled, true);
  EXPECT_NE(pinned.item<float>(), 10);
}

TEST_F(Simulated, AScopeTouchesOnlyItsDeviceAndRestoresTheThreadOnAnException) {
  std::jthread([] {
    const c10::impl::VirtualGuardImpl backend(c10::kPrivateUse1);
    const auto work = [&] {
      const DeviceScope scope(Device::parse("sim:2"), Stream::own);
      EXPECT_EQ(at::ones({1}, at::Device("sim")).device().index(), 2);
      EXPECT_NE(backend.getStream(at::Device("sim:2")).id(), 0);
      EXPECT_EQ(scope.download(scope.upload(at::ones({3})).mul(2)).sum().item<float>(), 6);
      scope.release_cache();
      throw std::logic_error("stop");
    };
    EXPECT_THROW(work(), std::logic_error);
    EXPECT_EQ(backend.getDevice().index(), 0);
    EXPECT_EQ(backend.getStream(at::Device("sim:2")).id(), 0);
  }).join();
  EXPECT_THAT(touched(), ElementsAre(2));
  EXPECT_EQ(sim::report(2).reserved_bytes, 0);
}

TEST_F(Simulated, AnOuterScopeKeepsToItsDeviceWithinAnInnerOne) {
  const DeviceScope outer(Device::parse("sim:1"));
  const DeviceScope inner(Device::parse("sim:3"));
  const at::Tensor foreign = inner.upload(at::ones({1}));
  sim::reset();
  EXPECT_EQ(outer.upload(at::ones({1})).device().index(), 1);
  outer.release_cache();
  EXPECT_THAT([&] { return outer.download(foreign); },
              fails_with(ErrorCode::invalid_argument, "sim:3"));
  EXPECT_THAT(touched(), ElementsAre(1));
}

TEST_F(Simulated, AScopesFailuresAreErrorsOfTheLibrary) {
  const Device device = Device::parse("sim:2");
  {
    const DeviceScope scope(device);
    const at::Tensor strided = scope.upload(at::ones({2, 3})).t();
    EXPECT_THAT([&] { return scope.upload({}); },
                fails_with(ErrorCode::invalid_argument, "undefined"));
    sim::fail_allocation(2, 1);
    EXPECT_THAT([&] { return scope.upload(at::ones({3})); },
                fails_with(ErrorCode::out_of_memory, "sim:2"));
    sim::break_at_allocation(2, 1);
    const auto is_a_fault = fails_with(ErrorCode::internal, "sim:2", "fallen off the bus");
    EXPECT_THAT([&] { return scope.download(strided); }, is_a_fault);
    EXPECT_THAT([&] { scope.release_cache(); }, is_a_fault);
    EXPECT_THAT([&] { const DeviceScope inner(device); }, is_a_fault);
    sim::reset();
  }
  DeviceScope(device).release_cache();
}

TEST_F(Simulated, ListingAndChoosingDevicesTouchesNone) {
  sim::set_capacity(3, std::size_t{9} << 30);
  EXPECT_EQ(list_devices().back().free_bytes, std::size_t{9} << 30);
  EXPECT_EQ(Transcriber({.model = kWhisper, .preload = {}}).options().device, "sim:3");
  EXPECT_THAT(touched(), testing::IsEmpty());
}

TEST_F(Simulated, PlacementsThatCannotTakeEffectAreRefused) {
  const auto refused = [](const ModelOptions& options, ErrorCode code, const char* cause) {
    EXPECT_THAT([&] { return Transcriber(options); }, fails_with(code, cause));
  };
  refused({.device = "sim:4"}, ErrorCode::device_unavailable, "sim:0, sim:1, sim:2, sim:3");
  refused({.device = "sim:1,sim:1"}, ErrorCode::invalid_argument, "twice");
  refused({.device = "sim:1,"}, ErrorCode::invalid_argument, "not the name");
  for (const Precision precision : {Precision::int8, Precision::int4}) {
    refused({.device = "sim:1", .precision = precision}, ErrorCode::invalid_argument,
            "only on the CPU");
  }
  refused({.device = "sim:1,sim:2", .encoder_device = "cpu"}, ErrorCode::invalid_argument,
          "replicas");
  refused({.device = "sim:1", .encoder_device = "cpu", .decoder_device = "cpu"},
          ErrorCode::invalid_argument, "unused");
  EXPECT_THAT(touched(), testing::IsEmpty());
}

}  // namespace
}  // namespace pinna::test
