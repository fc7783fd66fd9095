/* gear.scm in plain C: the same operations in the same order. */
#include <math.h>
#include <string.h>

enum { N = 4 };
static const double typical[N] = {1, 1e-4, 1, 1};
static const double change[4][N] = {
    {-1, 1, 0, 0}, {0, -1, 1, 0}, {1, -1, 0, 0}, {0, 0, -1, 1}};

typedef struct {
  const double *k;
  double base[N], weight;
  long iterations, exchanges;
} Problem;

static void residual(const Problem *p, const double *z, double *g) {
  double speed[4] = {p->k[0] * z[0], p->k[1] * z[1] * z[1],
                     p->k[2] * z[1] * z[2], p->k[3] * z[2]};
  for (int i = 0; i < N; i++) {
    double rate = speed[0] * change[0][i];
    for (int r = 1; r < 4; r++)
      rate += speed[r] * change[r][i];
    g[i] = ((z[i] - p->base[i]) - p->weight * rate) / typical[i];
  }
}

static void solve(Problem *p, double a[N][N], double *b, double *x) {
  int row[N] = {0, 1, 2, 3};
  for (int k = 0; k < N; k++) {
    int best = k;
    for (int i = k + 1; i < N; i++)
      if (fabs(a[row[i]][k]) > fabs(a[row[best]][k]))
        best = i;
    if (best != k) {
      int other = row[k];
      row[k] = row[best];
      row[best] = other;
      p->exchanges++;
    }
    for (int i = k + 1; i < N; i++) {
      if (a[row[i]][k] == 0)
        continue;
      double m = a[row[i]][k] / a[row[k]][k];
      for (int j = k; j < N; j++)
        a[row[i]][j] -= m * a[row[k]][j];
      b[row[i]] -= m * b[row[k]];
    }
  }
  for (int i = N - 1; i >= 0; i--) {
    double sum = b[row[i]];
    for (int j = i + 1; j < N; j++)
      sum -= a[row[i]][j] * x[j];
    x[i] = sum / a[row[i]][i];
  }
}

/* The iterations that it took, or 0 if it failed. */
static int newton(Problem *p, double *y) {
  for (int k = 1; k <= 4; k++) {
    double g[N], a[N][N], dy[N], squares = 0;
    p->iterations++;
    residual(p, y, g);
    for (int j = 0; j < N; j++) {
      double moved[N], other[N];
      for (int i = 0; i < N; i++)
        moved[i] = y[i] + (i == j ? 1e-9 : 0);
      residual(p, moved, other);
      for (int i = 0; i < N; i++)
        a[i][j] = 1e9 * (other[i] - g[i]);
    }
    solve(p, a, g, dy);
    for (int i = 0; i < N; i++) {
      y[i] -= dy[i];
      squares += dy[i] * dy[i];
    }
    if (sqrt(squares) < 1e-10)
      return k;
  }
  return 0;
}

const char *kernel(const double *in, double *out) {
  Problem p = {in + 2};
  double t = 0, h = in[1], before = 1e30, y[N] = {1}, old[N] = {1}, z[N];
  long steps = 0;
  while (t < in[0]) {
    h = fmin(h, in[0] - t);
    double w = h / before, d = 1 + 2 * w;
    for (int i = 0; i < N; i++)
      p.base[i] = y[i] + w * w / d * (y[i] - old[i]);
    p.weight = h * (1 + w) / d;
    memcpy(z, y, sizeof z);
    int iterations = newton(&p, z);
    if (iterations == 0) {
      h *= .25;
      continue;
    }
    memcpy(old, y, sizeof y);
    memcpy(y, z, sizeof y);
    t += h;
    before = h;
    h *= iterations < 4 ? 1.5 : 1;
    steps++;
  }
  memcpy(out, y, sizeof y);
  out[N] = steps;
  out[N + 1] = p.iterations;
  out[N + 2] = p.exchanges;
  return 0;
}
