/* Matrix products in 8 bits for AVX-512 VNNI. int8.py builds this file.
 *
 * Both factors are rotated along the summed axis, which keeps their dot products and spreads BERT's few huge features over
 * many values. Each row is then rounded to integers by a scale of its own, so no row's result depends on the others.
 */
#include <float.h>
#include <immintrin.h>
#include <math.h>
#include <stdint.h>

enum {
    BLOCK = 256, /* values rotated together */
    LANES = 16,
    QUAD = 4, /* one instruction multiplies four neighbouring values and adds them */
    LARGEST = 127,
    SHIFT = 128,       /* that instruction takes one factor unsigned */
    NEIGHBOURS = 0xB1, /* two ways to swap values, or groups of four */
    TWO_APART = 0x4E,
    TILE_ROWS = 6, /* a tile's sums fill 24 of the 32 registers */
    TILE_VECTORS = 4,
    TILE_COLUMNS = TILE_VECTORS * LANES,
    CACHE_LINE = 64,
    ROUNDED_BYTES = 400000, /* of the inputs at a time, to stay in the second-level cache */
};

/* The weights of one tile's columns. */
typedef struct {
    float scales[TILE_COLUMNS];
    int32_t unshift[TILE_COLUMNS];
    int8_t quads[][TILE_COLUMNS][QUAD];
} Panel;

static inline long panel_bytes(long depth) { return sizeof(Panel) + depth * TILE_COLUMNS; }

/* The lanes in `upper` get the difference of a pair, and the others its sum. */
static inline __m512 butterfly(__m512 own, __m512 swapped, __mmask16 upper) {
    return _mm512_mask_sub_ps(swapped + own, upper, swapped, own);
}

/* A Walsh-Hadamard transform after a change of signs. It lengthens the block by the root of BLOCK. */
static inline void rotate(const float *block, const float *signs, __m512 *rotated) {
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK / LANES; i++) {
        __m512 v = _mm512_loadu_ps(block + i * LANES) * _mm512_loadu_ps(signs + i * LANES);
        v = butterfly(v, _mm512_permute_ps(v, NEIGHBOURS), 0xAAAA);
        v = butterfly(v, _mm512_permute_ps(v, TWO_APART), 0xCCCC);
        v = butterfly(v, _mm512_shuffle_f32x4(v, v, NEIGHBOURS), 0xF0F0);
        rotated[i] = butterfly(v, _mm512_shuffle_f32x4(v, v, TWO_APART), 0xFF00);
    }
#pragma GCC unroll 4
    for (int stride = 1; stride < BLOCK / LANES; stride *= 2)
#pragma GCC unroll 16
        for (int i = 0; i < BLOCK / LANES; i++)
            if (!(i & stride)) {
                __m512 low = rotated[i], high = rotated[i + stride];
                rotated[i] = low + high;
                rotated[i + stride] = low - high;
            }
}

/* Returns what one unit of `rounded` is worth. */
static float round_row(const float *row, long depth, const float *signs, int shift, void *rounded) {
    __m512 rotated[depth / LANES], peaks = {0};
    for (long first = 0; first < depth; first += BLOCK) rotate(row + first, signs, rotated + first / LANES);
    for (long i = 0; i < depth / LANES; i++) peaks = _mm512_max_ps(peaks, _mm512_abs_ps(rotated[i]));
    float unit = _mm512_reduce_max_ps(peaks) / LARGEST + FLT_MIN, inverse = 1 / unit;
    for (long i = 0; i < depth / LANES; i++) {
        __m512i whole = _mm512_add_epi32(_mm512_cvtps_epi32(rotated[i] * inverse), _mm512_set1_epi32(shift));
        _mm_storeu_si128((__m128i *)rounded + i, _mm512_cvtepi32_epi8(whole));
    }
    return unit / sqrtf(BLOCK);
}

static inline void sum_tile(const int32_t *inputs, long quads, const Panel *panel, const char *wanted_next,
                            __m512i sums[TILE_ROWS][TILE_VECTORS]) {
    for (int row = 0; row < TILE_ROWS; row++)
        for (int part = 0; part < TILE_VECTORS; part++) sums[row][part] = _mm512_loadu_si512(panel->unshift + part * LANES);
    for (long quad = 0; quad < quads; quad++) {
        __m512i weights[TILE_VECTORS];
        _mm_prefetch(wanted_next + quad * CACHE_LINE / QUAD, _MM_HINT_T1);
        for (int part = 0; part < TILE_VECTORS; part++) weights[part] = _mm512_loadu_si512(panel->quads[quad][part * LANES]);
#pragma GCC unroll 6
        for (int row = 0; row < TILE_ROWS; row++) {
            __m512i values = _mm512_set1_epi32(inputs[row * quads + quad]);
            /* With the intrinsic, the compiler copies each sum to another register and back. */
            for (int part = 0; part < TILE_VECTORS; part++)
                __asm__("vpdpbusd %2, %1, %0" : "+v"(sums[row][part]) : "v"(values), "v"(weights[part]));
        }
    }
}

long packed_bytes(long columns, long depth) { return columns / TILE_COLUMNS * panel_bytes(depth); }

/* `matrix` is (columns, depth), as in a linear layer. */
void pack(const float *matrix, long columns, long depth, const float *signs, char *packed) {
    for (long column = 0; column < columns; column++) {
        Panel *panel = (Panel *)(packed + column / TILE_COLUMNS * panel_bytes(depth));
        int8_t rounded[depth];
        int32_t own = column % TILE_COLUMNS, sum = 0;
        panel->scales[own] = round_row(matrix + column * depth, depth, signs, 0, rounded);
        for (long i = 0; i < depth; i++) {
            panel->quads[i / QUAD][own][i % QUAD] = rounded[i];
            sum += rounded[i];
        }
        panel->unshift[own] = -SHIFT * sum;
    }
}

/* out (rows, columns) = x (rows, depth) times the transpose of the packed matrix, plus bias. */
void multiply(const float *x, long rows, long columns, long depth, const float *signs, const char *packed,
              const float *bias, float *out) {
    long quads = depth / QUAD, most = (ROUNDED_BYTES / depth / TILE_ROWS + 1) * TILE_ROWS;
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
                long fetched = top / TILE_ROWS * quads * CACHE_LINE / QUAD % panel_bytes(depth);
                __m512i sums[TILE_ROWS][TILE_VECTORS];
                sum_tile(inputs[top], quads, panel, start + panel_bytes(depth) + fetched, sums);
#pragma GCC unroll 6
                for (int row = 0; row < TILE_ROWS; row++)
                    for (int part = 0; part < TILE_VECTORS && top + row < count; part++) {
                        long own = column + part * LANES;
                        __m512 scale = _mm512_loadu_ps(panel->scales + part * LANES) * scales[top + row];
                        __m512 value = _mm512_cvtepi32_ps(sums[row][part]) * scale + _mm512_loadu_ps(bias + own);
                        _mm512_storeu_ps(out + (first + top + row) * columns + own, value);
                    }
            }
        }
    }
}
