#include <nanobind/stl/function.h>

#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

using Definition = Sequencer::Definition;
using OpenSequencer = Exclusive<Sequencer>;

/// Integers that may be secret, in the form that the sequencer takes.
class Integers {
public:
    Integers(const std::vector<Integer>& numbers, const char* name) {
        for (const Integer& number : numbers) {
            copies_.push_back(SecretBuffer::copy_of(Buffer(big_endian_of(number, name)).view()));
            views_.push_back(copies_.back().view());
        }
    }

    [[nodiscard]] std::span<const ByteView> views() const { return views_; }

private:
    std::vector<SecretBuffer> copies_;
    std::vector<ByteView> views_;
};

std::vector<Integer> integers_of(const auto& numbers) {
    std::vector<Integer> integers;
    for (const auto& number : numbers)
        integers.push_back(integer_of({number.data(), number.size()}));
    return integers;
}

using AnyHash = Hinted<"collections.abc.Callable[[int], int]">;

Sequencer::Hash hash_from(const AnyHash& hash) {
    if (nb::isinstance<PrimeHash>(hash))
        return Sequencer::hash_to_primes(nb::cast<PrimeHash>(hash));
    if (PyCallable_Check(hash.ptr()) == 0) wrong_type("hash", "callable", hash);
    // nanobind's function can be copied and destroyed without the GIL.
    return [call = nb::cast<std::function<Integer(std::uint64_t)>>(hash)](std::uint64_t index) {
        const HeldGil acquired;
        return public_bytes_of(call(index), "hash(index)");
    };
}

void bind_definition(nb::module_& module) {
    nb::class_<PrimeHash>(module, "PrimeHash", nb::is_final(),
                          "The paper's public, keyed hash from indices to primes.")
        .def(
            "__init__",
            [](PrimeHash* self, const Integer& prime_bits, const std::optional<Bytes>& key) {
                const unsigned bits = small_count_of(prime_bits, "prime_bits");
                new (self) PrimeHash(key ? PrimeHash(bits, *key) : PrimeHash::random(bits));
            },
            "prime_bits"_a, "key"_a = nb::none(), "Without a `key`, it takes a random one.")
        .def_prop_ro("prime_bits", &PrimeHash::prime_bits)
        .def_prop_ro(
            "key",
            [](const PrimeHash& self) { return Bytes(self.key().begin(), self.key().end()); })
        .def(
            "__call__",
            [](const PrimeHash& self, const Integer& index) {
                return integer_of(self.prime(count_of(index, "index")));
            },
            "index"_a, "Returns the prime for `index`.");

    nb::class_<Definition>(module, "SequenceDefinition", nb::is_final(),
                           "What all the states of one sequence share.")
        .def(
            "__init__",
            [](Definition* self, const Integer& modulus, const Integer& indices,
               const AnyHash& hash) {
                Definition made{public_bytes_of(modulus, "modulus"), count_of(indices, "indices"),
                                hash_from(hash)};
                made.check();
                new (self) Definition(std::move(made));
            },
            "modulus"_a, "indices"_a, "hash"_a,
            R"(`modulus` is any odd number, and `indices` is two less than a power of two.

`hash` gives each index its exponent. It is a PrimeHash or a function of your own. Earlier roots are
hard to recover only if RSA is hard for the modulus, and the exponents are coprime and above 1.

The garbage collector cannot see into a sequencer. So if `hash` refers back to one, close it yourself.)")
        .def_static(
            "from_parameters",
            [](const Parameters& parameters) {
                return Sequencer::definition_of(parameters.domain());
            },
            "parameters"_a, "Returns the sequence that a setup computed.")
        .def_prop_ro("modulus", [](const Definition& self) { return integer_of(self.modulus); })
        .def_ro("indices", &Definition::indices)
        .def(
            "exponent",
            [](const Definition& self, const Integer& index) {
                return integer_of(self.hash(count_of(index, "index")));
            },
            "index"_a, "Returns the exponent of `index`.");
}

void add_starts(nb::class_<OpenSequencer>& bound) {
    bound
        .def_static(
            "from_parameters",
            [](const Parameters& parameters) {
                return OpenSequencer(
                    without_gil({}, [&] { return Sequencer::from_parameters(parameters); }));
            },
            "parameters"_a,
            R"(Returns the sequencer that a setup computed, at index 1, at once.

Its state is public. For a secret one, call `randomized`.)")
        .def_static(
            "setup",
            [](const Definition& definition, const std::vector<Integer>& values,
               const Callback& callback) {
                const Integers numbers(values, "values");
                return OpenSequencer(without_gil(
                    callback, [&] { return Sequencer::setup(definition, numbers.views()); }));
            },
            "definition"_a, "values"_a, nb::kw_only(), "progress"_a = nb::none(),
            "SeqSetup: returns the state at index 1, in time linear in the number of indices.")
        .def_static(
            "program",
            [](const Definition& definition, const std::vector<Integer>& values,
               const Integer& start, const Callback& callback) {
                const Integers numbers(values, "values");
                const std::uint64_t index = count_of(start, "start");
                return OpenSequencer(without_gil(callback, [&] {
                    return Sequencer::program(definition, numbers.views(), index);
                }));
            },
            "definition"_a, "values"_a, "start"_a, nb::kw_only(), "progress"_a = nb::none(),
            "SeqProgram: returns the state at `start`, from values raised to all earlier "
            "exponents.")
        .def_static(
            "open",
            [](const Definition& definition, const Path& path) {
                return OpenSequencer(
                    without_gil({}, [&] { return Sequencer::open(definition, path); }));
            },
            "definition"_a, "path"_a, "Opens and locks a file that `keep_in` made.")
        .def_static(
            "load",
            [](const Definition& definition, const BytesLike& saved) {
                return OpenSequencer(Sequencer::load(definition, Buffer(saved).view()));
            },
            "definition"_a, "saved"_a, "Restores a state that `save` returned.");
}

}  // namespace

void bind_sequencer(nb::module_& module) {
    bind_definition(module);
    auto bound = closable_class<OpenSequencer>(
        module, "Sequencer",
        R"(The RSA sequencer of Hohenberger and Waters, which steps one way through the indices from 1.

For each starting value v it holds a root: v raised to every exponent but the current index's.)",
        &OpenSequencer::close, "Wipes the state.");
    add_starts(bound);
    bound.def_prop_ro("index", OpenSequencer::method(&Sequencer::index))
        .def("update", OpenSequencer::method(&Sequencer::update),
             "SeqUpdate: moves to the next index, and wipes the old state.")
        .def(
            "jump_to",
            [](OpenSequencer& self, const Integer& index, const Callback& callback) {
                const std::uint64_t target = count_of(index, "index");
                self.use([&](Sequencer& sequencer) { sequencer.jump_to(target); }, callback);
            },
            "index"_a, nb::kw_only(), "progress"_a = nb::none(),
            "Moves forward to `index`, with the same result as repeated updates.")
        .def(
            "current",
            [](OpenSequencer& self) { return integers_of(self.use(&Sequencer::current)); },
            "SeqCurrent: returns each value's root. They are secret, and Python cannot wipe them.")
        .def(
            "shifted",
            [](OpenSequencer& self, const std::vector<Integer>& exponents) {
                const Integers numbers(exponents, "exponents");
                return OpenSequencer(self.use(
                    [&](Sequencer& sequencer) { return sequencer.shifted(numbers.views()); }));
            },
            "exponents"_a,
            R"(SeqShift: returns the sequencer whose values had been raised to `exponents` from the start.

Give one exponent for each value. A sequencer of one value takes any number of them.)")
        .def(
            "randomized",
            [](OpenSequencer& self, const Integer& count) {
                const std::uint64_t values = count_of(count, "count");
                return OpenSequencer(
                    self.use([&](Sequencer& sequencer) { return sequencer.randomized(values); }));
            },
            "count"_a = 1, "Like `shifted`, with `count` fresh exponents that Python never sees.")
        .def(
            "product",
            [](OpenSequencer& self, const std::vector<Integer>& exponents) {
                const Integers numbers(exponents, "exponents");
                return integer_of(self.use(
                    [&](Sequencer& sequencer) { return sequencer.product(numbers.views()); }));
            },
            "exponents"_a,
            "Returns the product of the roots, each raised to its exponent. Enough products at one "
            "index give its roots away.")
        .def(
            "spend",
            [](OpenSequencer& self, const std::vector<Integer>& exponents) {
                const Integers numbers(exponents, "exponents");
                return integer_of(self.use(
                    [&](Sequencer& sequencer) { return sequencer.spend(numbers.views()); }));
            },
            "exponents"_a, "Returns that product, but only after it has moved to the next index.")
        .def(
            "keep_in",
            [](OpenSequencer& self, const Path& path) {
                self.use([&](Sequencer& sequencer) { sequencer.keep_in(path); });
            },
            "path"_a, "Keeps the state in a new, locked file, which each move replaces durably.")
        .def(
            "public_values",
            [](OpenSequencer& self) { return integers_of(self.use(&Sequencer::public_values)); },
            "Returns each root raised to the current exponent, which is the same at every index.")
        .def("save", &saved_secret<Sequencer>,
             "Returns the whole state, unencrypted. It gives all later roots until you overwrite "
             "it.");
}

}  // namespace fsig::python
