/* Matrix products in 8 bits for AVX2. int8.py builds this file.
 *
 * Both factors are rotated along the summed axis, which keeps their dot products and spreads BERT's few huge features over
 * many values. Each row is then rounded to integers by a scale of its own, so no row's result depends on the others.
 *
 * Products are added in 16 bits for a run of values, and only then widened. A row's scale keeps the values that meet in
 * one such sum within a length of LONGEST, so by the Cauchy-Schwarz inequality the sum fits.
 */
#include <float.h>
#include <immintrin.h>
#include <math.h>
#include <stdint.h>

enum {
    BLOCK = 256, /* values rotated together */
    LANES = 8,
    PAIR = 2,          /* one instruction multiplies two neighbouring values and adds them */
    QUAD = 4,          /* a column has two such sums, side by side */
    RUN = 64,          /* values that those two sums take between them */
    LONGEST = 178,     /* the root of 32,767, less what rounding may add to the length of half a run */
    LARGEST = 90,      /* so that a pair's sum does not saturate */
    SHIFT = LARGEST,   /* that instruction takes one factor unsigned */
    NEIGHBOURS = 0xB1, /* two ways to swap values */
    TWO_APART = 0x4E,
    TILE_ROWS = 6, /* a tile's sums fill 12 of the 16 registers */
    TILE_VECTORS = 2,
    TILE_COLUMNS = TILE_VECTORS * LANES,
    CACHE_LINE = 64,
    ROUNDED_BYTES = 250000, /* of the inputs at a time, to stay in the second-level cache */
};

typedef struct {
    int16_t unshift[TILE_COLUMNS][PAIR];
    int8_t quads[RUN / QUAD][TILE_COLUMNS][QUAD];
} Run;

/* The weights of one tile's columns. */
typedef struct {
    float scales[TILE_COLUMNS];
    Run runs[];
} Panel;

static inline long panel_bytes(long depth) { return sizeof(Panel) + depth / RUN * sizeof(Run); }

static inline __m256 swap_halves(__m256 values) { return _mm256_permute2f128_ps(values, values, 1); }

static inline float largest_of(__m256 values) {
    float largest = values[0];
    for (int lane = 1; lane < LANES; lane++) largest = values[lane] > largest ? values[lane] : largest;
    return largest;
}

/* A Walsh-Hadamard transform after a change of signs. It lengthens the block by the root of BLOCK. */
static inline void rotate(const float *block, const float *signs, __m256 *rotated) {
    const __m256 ones = {1, -1, 1, -1, 1, -1, 1, -1}, twos = {1, 1, -1, -1, 1, 1, -1, -1}, fours = {1, 1, 1, 1, -1, -1, -1, -1};
#pragma GCC unroll 32
    for (int i = 0; i < BLOCK / LANES; i++) {
        __m256 v = _mm256_loadu_ps(block + i * LANES) * _mm256_loadu_ps(signs + i * LANES);
        v = _mm256_fmadd_ps(v, ones, _mm256_permute_ps(v, NEIGHBOURS));
        v = _mm256_fmadd_ps(v, twos, _mm256_permute_ps(v, TWO_APART));
        rotated[i] = _mm256_fmadd_ps(v, fours, swap_halves(v));
    }
#pragma GCC unroll 5
    for (int stride = 1; stride < BLOCK / LANES; stride *= 2)
#pragma GCC unroll 32
        for (int i = 0; i < BLOCK / LANES; i++)
            if (!(i & stride)) {
                __m256 low = rotated[i], high = rotated[i + stride];
                rotated[i] = low + high;
                rotated[i + stride] = low - high;
            }
}

/* The smallest unit in which no value passes LARGEST, and no half of a run is longer than LONGEST. */
static inline float unit_of(const __m256 *rotated, long depth) {
    __m256 peaks = {0}, longest = {0};
    for (long i = 0; i < depth / LANES; i++) peaks = _mm256_max_ps(peaks, _mm256_max_ps(rotated[i], -rotated[i]));
    float unit = largest_of(peaks) / LARGEST + FLT_MIN, inverse = 1 / unit;
    for (long first = 0; first < depth / LANES; first += RUN / LANES) {
        __m256 squares = {0};
        for (int i = 0; i < RUN / LANES; i++) {
            __m256 units = rotated[first + i] * inverse;
            squares += units * units;
        }
        squares += _mm256_permute_ps(squares, NEIGHBOURS);
        longest = _mm256_max_ps(longest, squares + swap_halves(squares));
    }
    return unit * fmaxf(1, sqrtf(largest_of(longest)) / LONGEST);
}

/* Returns what one unit of `rounded` is worth. */
static float round_row(const float *row, long depth, const float *signs, int shift, void *rounded) {
    __m256 rotated[depth / LANES];
    for (long first = 0; first < depth; first += BLOCK) rotate(row + first, signs, rotated + first / LANES);
    float unit = unit_of(rotated, depth), inverse = 1 / unit;
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (long i = 0; i < depth / LANES / QUAD; i++) {
        __m256i whole[QUAD];
        for (int part = 0; part < QUAD; part++) whole[part] = _mm256_cvtps_epi32(rotated[i * QUAD + part] * inverse);
        __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(whole[0], whole[1]), _mm256_packs_epi32(whole[2], whole[3]));
        bytes = _mm256_add_epi8(_mm256_permutevar8x32_epi32(bytes, in_order), _mm256_set1_epi8(shift));
        _mm256_storeu_si256((__m256i *)rounded + i, bytes);
    }
    return unit / sqrtf(BLOCK);
}

/* The 16-bit sums may wrap on the way, and end right all the same. */
static inline void add_run(const int32_t *inputs, long quads, const Run *run, volatile __m256i totals[][TILE_VECTORS]) {
    __m256i sums[TILE_ROWS][TILE_VECTORS];
    for (int row = 0; row < TILE_ROWS; row++)
        for (int part = 0; part < TILE_VECTORS; part++) sums[row][part] = _mm256_loadu_si256((__m256i *)run->unshift + part);
#pragma GCC unroll 4
    for (int quad = 0; quad < RUN / QUAD; quad++) {
        __m256i left = _mm256_loadu_si256((__m256i *)run->quads[quad]), right = _mm256_loadu_si256((__m256i *)run->quads[quad] + 1);
#pragma GCC unroll 6
        for (int row = 0; row < TILE_ROWS; row++) {
            __m256i values, products;
            /* With intrinsics, the compiler runs out of registers. */
            __asm__("vpbroadcastd %6, %2; vpmaddubsw %4, %2, %3; vpaddw %3, %0, %0; vpmaddubsw %5, %2, %3; vpaddw %3, %1, %1"
                    : "+x"(sums[row][0]), "+x"(sums[row][1]), "=&x"(values), "=&x"(products)
                    : "x"(left), "x"(right), "m"(inputs[row * quads + quad]));
        }
    }
    for (int row = 0; row < TILE_ROWS; row++)
        for (int part = 0; part < TILE_VECTORS; part++)
            totals[row][part] = _mm256_add_epi32(totals[row][part], _mm256_madd_epi16(sums[row][part], _mm256_set1_epi16(1)));
}

long packed_bytes(long columns, long depth) { return columns / TILE_COLUMNS * panel_bytes(depth); }

/* `matrix` is (columns, depth), as in a linear layer. `packed` starts as zeros. */
void pack(const float *matrix, long columns, long depth, const float *signs, char *packed) {
    for (long column = 0; column < columns; column++) {
        Panel *panel = (Panel *)(packed + column / TILE_COLUMNS * panel_bytes(depth));
        int8_t rounded[depth];
        int own = column % TILE_COLUMNS;
        panel->scales[own] = round_row(matrix + column * depth, depth, signs, 0, rounded);
        for (long i = 0; i < depth; i++) {
            Run *run = panel->runs + i / RUN;
            run->quads[i % RUN / QUAD][own][i % QUAD] = rounded[i];
            run->unshift[own][i % QUAD / PAIR] -= SHIFT * rounded[i];
        }
    }
}

/* out (rows, columns) = x (rows, depth) times the transpose of the packed matrix, plus bias. */
void multiply(const float *x, long rows, long columns, long depth, const float *signs, const char *packed,
              const float *bias, float *out) {
    long quads = depth / QUAD, runs = depth / RUN, most = (ROUNDED_BYTES / depth / TILE_ROWS + 1) * TILE_ROWS;
    int32_t inputs[most][quads];
    float scales[most];
    for (long first = 0; first < rows; first += most) {
        long count = rows - first < most ? rows - first : most;
        for (long row = 0; row < count || row % TILE_ROWS; row++) /* the first row fills the last tile */
            scales[row] = round_row(x + (first + (row < count ? row : 0)) * depth, depth, signs, SHIFT, inputs[row]);
        for (long column = 0; column < columns; column += TILE_COLUMNS) {
            const char *start = packed + column / TILE_COLUMNS * panel_bytes(depth);
            const Panel *panel = (const Panel *)start;
            for (long top = 0; top < count; top += TILE_ROWS) {
                /* Each tile fetches a part of the next panel. */
                const char *next = start + panel_bytes(depth) + top / TILE_ROWS * runs * CACHE_LINE % panel_bytes(depth);
                volatile __m256i totals[TILE_ROWS][TILE_VECTORS];
                for (int row = 0; row < TILE_ROWS; row++) {
                    _mm_prefetch(out + (first + top + row) * columns + column, _MM_HINT_T0);
                    for (int part = 0; part < TILE_VECTORS; part++) totals[row][part] = _mm256_setzero_si256();
                }
                for (long run = 0; run < runs; run++) {
                    _mm_prefetch(next + run * CACHE_LINE, _MM_HINT_T1);
                    add_run(inputs[top] + run * RUN / QUAD, quads, panel->runs + run, totals);
                }
                for (int row = 0; row < TILE_ROWS; row++)
                    for (int part = 0; part < TILE_VECTORS && top + row < count; part++) {
                        long own = column + part * LANES;
                        __m256 scale = _mm256_loadu_ps(panel->scales + part * LANES) * scales[top + row];
                        __m256 value = _mm256_cvtepi32_ps(totals[row][part]) * scale + _mm256_loadu_ps(bias + own);
                        _mm256_storeu_ps(out + (first + top + row) * columns + own, value);
                    }
            }
        }
    }
}
