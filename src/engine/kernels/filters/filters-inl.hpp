// The list of translation filters. Each has two schedules:
//
//   respond   from the spectra of a search window's features to its response, in the work's plane
//   train     from the spectra of the features around the target to the model's next filter
#if defined(KCF_ENGINE_FILTERS_FILTERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FILTERS_FILTERS_INL
#undef KCF_ENGINE_FILTERS_FILTERS_INL
#else
#define KCF_ENGINE_FILTERS_FILTERS_INL
#endif

#include "engine/kernels/filters/bacf-inl.hpp"
#include "engine/kernels/filters/kcf-inl.hpp"

KCF_LANES_BEGIN

/// Calls `use` with the recipe's filter.
template <typename Use>
KCF_SCHEDULE void with_filter(const Recipe& recipe, const Use& use) {
  switch (recipe.filter.kind) {
    case FilterKind::kcf:
      return use(Kcf());
    case FilterKind::bacf:
      return use(Bacf());
  }
}

KCF_LANES_END

#endif
