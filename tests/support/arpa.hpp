#pragma once

namespace pinna::test {

/// "the cat" is likely, and "the cot" is not.
inline constexpr const char* kArpa = R"(\data\
ngram 1=6
ngram 2=2

\1-grams:
-1 </s>
-99 <s> -0.5
-4 <unk>
-1 The -0.25
-2 CAT
-3 cot

\2-grams:
-0.1 <s> The
-0.2 The CAT

\end\
)";

}  // namespace pinna::test
