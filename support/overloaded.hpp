// The "overloaded" idiom, which combines several lambdas into one visitor for std::visit.
#pragma once

namespace schedcheck {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace schedcheck
