data[i] = weight + drag;
for (int k = 0; k < 3; ++k) {
  data[i] += k * GRAVITY;
} // No line break follows.