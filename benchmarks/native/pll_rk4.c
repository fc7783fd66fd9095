/* pll_rk4.scm in plain C: the same operations in the same order. */
#include <math.h>

enum { REFERENCE, FILTER, INTEGRAL, VCO, N };

static void circuit(const double *y, double frequency, double gain, double *d) {
  d[REFERENCE] = frequency;
  d[FILTER] = (sin(y[REFERENCE]) * cos(y[VCO]) - y[FILTER]) / .4;
  d[INTEGRAL] = .2 * y[FILTER];
  d[VCO] = 10. + gain * (y[FILTER] + y[INTEGRAL]);
}

const char *kernel(const double *in, double *out) {
  const double h = .01, frequency = in[1], gain = in[2];
  double y[N] = {0}, k1[N], k2[N], k3[N], k4[N], z[N];
  for (long steps = lrint(in[0]); steps > 0; steps--) {
    circuit(y, frequency, gain, k1);
    for (int i = 0; i < N; i++)
      z[i] = y[i] + h / 2 * k1[i];
    circuit(z, frequency, gain, k2);
    for (int i = 0; i < N; i++)
      z[i] = y[i] + h / 2 * k2[i];
    circuit(z, frequency, gain, k3);
    for (int i = 0; i < N; i++)
      z[i] = y[i] + h * k3[i];
    circuit(z, frequency, gain, k4);
    for (int i = 0; i < N; i++)
      y[i] += h / 6 * ((k1[i] + k4[i]) + 2 * (k2[i] + k3[i]));
  }
  for (int i = 0; i < N; i++)
    out[i] = y[i];
  return 0;
}
