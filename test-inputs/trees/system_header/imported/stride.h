// A setting of a library that CMake imports.
#pragma once

constexpr int kStride = 31337;
