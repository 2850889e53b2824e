NVCC = nvcc
FLAGS = -O2 -arch=sm_90 -lineinfo
OBJECTS = src/main.o src/indirect.o src/plain.o parts/wave.o parts/start.o

app: $(OBJECTS)
	$(NVCC) $(FLAGS) $(OBJECTS) -o $@

%.o: %.cu
	$(NVCC) $(FLAGS) -Iinclude -Iparts -DSIZE=10 -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
