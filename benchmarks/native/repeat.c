/* Calls a kernel over and over: repeat CALLS RESULTS < numbers */
#include <stdio.h>
#include <stdlib.h>

const char *kernel(const double *in, double *out);

int main(int argc, char **argv) {
  static double in[1024], out[1024];
  for (int i = 0; i < 1024 && scanf("%lf", in + i) == 1; i++)
    ;
  for (long calls = atol(argv[1]); calls > 0; calls--)
    if (kernel(in, out))
      return 1;
  for (int i = 0; i < atoi(argv[2]); i++)
    printf("%.17g\n", out[i]);
  return 0;
}
