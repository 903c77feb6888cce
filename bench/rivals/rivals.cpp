#include "bench/rivals/rivals.hpp"

#include <algorithm>
#include <array>

#include "bench/rivals/bliss/scheme.hpp"
#include "bench/rivals/itkis_reyzin/scheme.hpp"
#include "bench/rivals/linear/linear.hpp"
#include "bench/rivals/paper_trees/paper_trees.hpp"
#include "fsig/scheme_name.hpp"

namespace rivals {

void register_all(const fsig::Profile& profile) {
    using Arguments = const fsig::SchemeArguments&;
    fsig::register_scheme(bliss::make_scheme());
    fsig::register_scheme_family("itkis-reyzin(d)", [profile](Arguments given) {
        return itkis_reyzin::make_scheme(given.numbers[0], profile);
    });
    fsig::register_scheme_family("trivial(d,A)", [](Arguments given) {
        return linear::make_trivial(given.numbers[0], given.parts[0]);
    });
    fsig::register_scheme_family("krawczyk(d,A)", [](Arguments given) {
        return linear::make_krawczyk(given.numbers[0], given.parts[0]);
    });
    fsig::register_scheme_family("isum-paper(d,A)", [](Arguments given) {
        return paper_trees::make_isum(given.numbers[0], given.parts[0]);
    });
    fsig::register_scheme_family("mmm-paper(u,A)", [](Arguments given) {
        return paper_trees::make_mmm(given.numbers[0], given.parts[0]);
    });
    fsig::register_scheme_family("frog-flat(A)", [](Arguments given) {
        return paper_trees::make_flat_frog(given.parts[0]);
    });
}

bool has_rival(const fsig::Scheme& scheme) {
    const std::string name = scheme.name();
    return std::ranges::any_of(
        std::array{"bliss-ii", "itkis-reyzin(", "trivial(", "krawczyk(", "isum-paper(",
                   "mmm-paper(", "frog-flat("},
        [&](const char* word) { return name.find(word) != std::string::npos; });
}

}  // namespace rivals
