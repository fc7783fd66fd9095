/* fft64.scm in plain C, with the same roots of unity in a table. */
#include <math.h>

enum { N = 64 };
typedef struct {
  double re, im;
} Complex;

/* Those of a transform of n points start at n / 2. */
static Complex roots[N];
static int reversed[N];

static Complex times(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__attribute__((constructor)) static void makeTables(void) {
  Complex w = {0, -1};
  roots[1] = (Complex){1, 0};
  for (int n = 4; n <= N; n *= 2) {
    roots[n / 2] = (Complex){1, 0};
    Complex power = w;
    for (int k = 1; k < n / 2; k++, power = times(power, w))
      roots[n / 2 + k] = 4 * k == n ? (Complex){0, -1} : power;
    double cosine = sqrt((1 + w.re) / 2);
    w = (Complex){cosine, w.im / (2 * cosine)};
  }
  for (int i = 1; i < N; i++)
    reversed[i] = reversed[i / 2] / 2 + i % 2 * N / 2;
}

const char *kernel(const double *in, double *out) {
  Complex *z = (Complex *)out;
  for (int i = 0; i < N; i++)
    z[i] = ((const Complex *)in)[reversed[i]];
  for (int half = 1; half < N; half *= 2)
    for (int start = 0; start < N; start += 2 * half)
      for (int k = 0; k < half; k++) {
        Complex even = z[start + k];
        Complex odd = times(roots[half + k], z[start + half + k]);
        z[start + k] = (Complex){even.re + odd.re, even.im + odd.im};
        z[start + half + k] = (Complex){even.re - odd.re, even.im - odd.im};
      }
  return 0;
}
