// Clang's CUDA headers include this, and a toolkit may come without cuRAND.
