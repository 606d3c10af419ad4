// Part of <vde/collision.hpp>: the member names under which the engine's types are read and written.
//
// ViewDesignEngine's source is not public, so each type has a list of likely spellings, and the first that compiles is
// used. docs/original-api.md has the same lists.
#ifndef VDE_CPP_ENGINE_MEMBERS_HPP
#define VDE_CPP_ENGINE_MEMBERS_HPP

#include "core.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {
namespace detail::member {

// A path is a struct whose `of(object)` gives one part of the object.

/// Defines the path to a field or accessor, and `call<I>` for an accessor that takes an index.
#define VDE_CPP_MEMBER(name)                                                                                           \
    struct name {                                                                                                      \
        template <class T> static auto find(T &t, int) -> decltype(t.name()) { return t.name(); }                      \
        template <class T> static auto find(T &t, long) -> decltype((t.name)) { return t.name; }                       \
        template <class T> static auto of(T &t) -> decltype(find(t, 0)) { return find(t, 0); }                         \
        template <int I, class T> static auto call(T &t) -> decltype(t.name(I)) { return t.name(I); }                  \
    }
// clang-format off
VDE_CPP_MEMBER(x); VDE_CPP_MEMBER(y); VDE_CPP_MEMBER(z); VDE_CPP_MEMBER(X); VDE_CPP_MEMBER(Y); VDE_CPP_MEMBER(Z);
VDE_CPP_MEMBER(a); VDE_CPP_MEMBER(b); VDE_CPP_MEMBER(c);
VDE_CPP_MEMBER(v0); VDE_CPP_MEMBER(v1); VDE_CPP_MEMBER(v2); VDE_CPP_MEMBER(v3);
VDE_CPP_MEMBER(p0); VDE_CPP_MEMBER(p1); VDE_CPP_MEMBER(p2); VDE_CPP_MEMBER(p3);
VDE_CPP_MEMBER(v); VDE_CPP_MEMBER(vertex); VDE_CPP_MEMBER(vertices); VDE_CPP_MEMBER(verts);
VDE_CPP_MEMBER(p); VDE_CPP_MEMBER(point); VDE_CPP_MEMBER(points); VDE_CPP_MEMBER(pts);
VDE_CPP_MEMBER(corner); VDE_CPP_MEMBER(corners);
VDE_CPP_MEMBER(origin); VDE_CPP_MEMBER(direction); VDE_CPP_MEMBER(dir); VDE_CPP_MEMBER(o); VDE_CPP_MEMBER(d);
VDE_CPP_MEMBER(min); VDE_CPP_MEMBER(max); VDE_CPP_MEMBER(lo); VDE_CPP_MEMBER(hi);
VDE_CPP_MEMBER(low); VDE_CPP_MEMBER(high); VDE_CPP_MEMBER(lower); VDE_CPP_MEMBER(upper);
VDE_CPP_MEMBER(min_point); VDE_CPP_MEMBER(max_point); VDE_CPP_MEMBER(min_pt); VDE_CPP_MEMBER(max_pt);
VDE_CPP_MEMBER(min_corner); VDE_CPP_MEMBER(max_corner);
// clang-format on
#undef VDE_CPP_MEMBER

/// The object itself, for `object[i]` and `object(i)`.
struct Self {
    template <class T> static T &of(T &t) { return t; }
    template <int I, class T> static auto call(T &t) -> decltype(t(I)) { return t(I); }
};

/// The path `object.name(I)`.
template <class Name, int I> struct Call {
    template <class T> static auto of(T &t) -> decltype(Name::template call<I>(t)) { return Name::template call<I>(t); }
};

/// The path `object.name[I]` or `object.name()[I]`. An element of a temporary array is copied out.
template <class Name, int I> struct Element {
    template <class T, class Array = decltype(Name::of(std::declval<T &>())),
              class Item = decltype(std::declval<Array>()[I])>
    static std::conditional_t<std::is_lvalue_reference_v<Array>, Item, std::decay_t<Item>> of(T &t) {
        return Name::of(t)[I];
    }
};

/// One spelling of a type: the paths to its parts, in order.
template <class... Paths> struct Spelling {
    template <class Path, class T> using Part = decltype(Path::of(std::declval<T &>()));

    template <class Ours, class T>
    static auto read(const T &t) -> decltype(std::array<Ours, sizeof...(Paths)>{static_cast<Ours>(Paths::of(t))...}) {
        return {static_cast<Ours>(Paths::of(t))...};
    }

    /// Builds a T from its parts. A class gets its constructor, which may compute more than it is given. An aggregate
    /// is filled by name, since its fields may be in any order.
    template <class T, class... Ours> static T make(const Ours &...parts) {
        return build<T>(convert<std::decay_t<Part<Paths, const T>>>(parts)...);
    }

private:
    template <class Theirs> static Theirs convert(double number) { return static_cast<Theirs>(number); }
    template <class Theirs> static Theirs convert(const PlainVector &vector) { return vector; }

    template <class Path, class T> using IsWritable = std::is_same<Part<Path, T>, std::decay_t<Part<Path, T>> &>;

    template <class T, class... Theirs> static T build(const Theirs &...parts) {
        if constexpr (!std::is_aggregate_v<T> && std::is_constructible_v<T, const Theirs &...>) {
            return T(parts...);
        } else if constexpr (std::is_default_constructible_v<T> && (IsWritable<Paths, T>::value && ...)) {
            T made = T();
            ((Paths::of(made) = parts), ...);
            return made;
        } else {
            static_assert(std::is_aggregate_v<T>, "cannot construct this engine type: give its PointTraits or "
                                                  "EngineTraits a make(), in VDE_ENGINE_HEADER");
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces" // The parts may be in an array.
#endif
            return T{parts...};
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
        }
    }
};

template <class Name> using Calls = Spelling<Call<Name, 0>, Call<Name, 1>, Call<Name, 2>>;
template <class Name> using Elements = Spelling<Element<Name, 0>, Element<Name, 1>, Element<Name, 2>>;

/// Finds the first of the spellings under which all parts of a T convert to `Ours`, or else `void`.
template <class Ours, class T, class... Spellings> struct FirstMatch { using type = void; };
template <class Ours, class T, class First, class... Rest> struct FirstMatch<Ours, T, First, Rest...> {
    template <class S, class = decltype(S::template read<Ours>(instance<T>()))> static Tag<S> test(int);
    template <class S> static FirstMatch<Ours, T, Rest...> test(long);
    using type = typename decltype(test<First>(0))::type;
};

/// `type` is the spelling of the engine's counterpart of a plain type, or `void`.
template <class Plain, class T> struct Guess;

template <class T>
struct Guess<PlainVector, T>
    : FirstMatch<double, T, Spelling<x, y, z>, Spelling<X, Y, Z>, Elements<Self>, Calls<Self>> {};

template <class T>
struct Guess<PlainTriangle, T>
    : FirstMatch<PlainVector, T, Spelling<v0, v1, v2>, Spelling<v1, v2, v3>, Spelling<p0, p1, p2>, Spelling<p1, p2, p3>,
                 Spelling<a, b, c>, Calls<v>, Calls<vertex>, Calls<p>, Calls<point>, Calls<corner>, Elements<v>,
                 Elements<vertex>, Elements<vertices>, Elements<verts>, Elements<p>, Elements<points>, Elements<pts>,
                 Elements<corner>, Elements<corners>, Elements<Self>> {};

template <class T>
struct Guess<PlainRay, T>
    : FirstMatch<PlainVector, T, Spelling<origin, direction>, Spelling<origin, dir>, Spelling<o, d>> {};

template <class T>
struct Guess<PlainBox, T>
    : FirstMatch<PlainVector, T, Spelling<min, max>, Spelling<lo, hi>, Spelling<low, high>, Spelling<lower, upper>,
                 Spelling<min_point, max_point>, Spelling<min_pt, max_pt>, Spelling<min_corner, max_corner>> {};

} // namespace detail::member
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
