// What a finding is called. Failures with one cause should get one signature, whichever op they show in.
#pragma once

#include <string>
#include <vector>

#include "explain/needs.hpp"

namespace dimfuzz {

/// The library's function that an exception is blamed on, or "" for the op.
std::string blamed_for(const Exception& exception);

/// The exception's type, its function, and the first plain words of its message.
std::string site_of(const Exception& exception);

/// The first op of the failing one's family that fails alike in its place. It may be that op itself.
std::string first_op_alike(Trials& trials, const FailingCase& failing_case);

/// The case with each other op of the family that takes the failing call's arguments.
std::vector<Case> variants_with_other_ops(const FailingCase& failing_case);

/// What the signature lists after the kind: a site, or the needs that others do not imply.
std::vector<std::string> causes_of(const std::string& op, const Symptom& symptom,
                                   const std::vector<Need>& needs);

/// `op` is what `first_op_alike` gave.
std::string signature_text(const std::string& op, const Symptom& symptom, const std::vector<Need>& needs);

bool looks_like_signature(const std::string& text);
/// The op or function that a signature starts with.
inline std::string scope_of_signature(const std::string& signature) {
  return signature.substr(0, signature.find(": "));
}

}  // namespace dimfuzz
