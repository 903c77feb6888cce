// Shows how to have fsig-bench measure and rank a scheme of your own:
//
//     flags=$(pkg-config --cflags --libs fsig libcrypto)
//     c++ -std=c++20 -O2 -shared -fPIC bench_plugin.cpp $flags -o ed448.so
//     fsig-bench --load ./ed448.so --quick

#include "ed448.hpp"

extern "C" void fsig_register_schemes() {
    fsig::register_scheme(std::make_shared<ed448::Ed448>());
}
