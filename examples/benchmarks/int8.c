/* Matrix products in 8 bits for AVX2. int8.py builds this file and lays out the weights.
 *
 * Both factors are cut into blocks along the summed axis. Each block is rotated, which keeps its dot products and spreads
 * BERT's few huge features over all values, and is then rounded to integers. Blocks are kept so short that the dot product
 * of two always fits 16 bits. That halves the instructions of the usual 8-bit product, which sums in 32 bits.
 */
#include <float.h>
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    BLOCK = 128,
    PAIRS = BLOCK / 2, /* one instruction multiplies two neighbouring values and adds them */
    LENGTH = 175,      /* of a block; rounding adds at most 5.7, and 181 * 181 < 2^15 */
    LARGEST = 90,      /* of a value; inputs are shifted by it to be unsigned, and 2 * 180 * 90 < 2^15 */
    LANES = 8,
    NEIGHBOURS = 0xB1, /* two ways to swap lanes */
    TWO_APART = 0x4E,
    TILE_ROWS = 6, /* a tile's sums fill 12 of the 16 registers */
    TILE_COLUMNS = 32,
    TILES = 16, /* rounded at a time, to stay in the second-level cache */
};

typedef struct {
    uint32_t pairs[TILE_ROWS][PAIRS]; /* each pair twice, because 32 bits are cheaper to broadcast than 16 */
    float scales[TILE_ROWS];
} Inputs;

typedef struct {
    int8_t pairs[PAIRS][TILE_COLUMNS][2];
    int16_t unshift[TILE_COLUMNS];
    float scales[TILE_COLUMNS];
} Weights;

/* A Walsh-Hadamard transform after a change of signs. It lengthens the block by the root of BLOCK. */
static inline void rotate(const float *block, const float *signs, __m256 *rotated) {
    for (int i = 0; i < BLOCK / LANES; i++) {
        __m256 v = _mm256_loadu_ps(block + i * LANES) * _mm256_loadu_ps(signs + i * LANES);
        v = _mm256_permute_ps(v, NEIGHBOURS) + v * (__m256){1, -1, 1, -1, 1, -1, 1, -1};
        v = _mm256_permute_ps(v, TWO_APART) + v * (__m256){1, 1, -1, -1, 1, 1, -1, -1};
        rotated[i] = _mm256_permute2f128_ps(v, v, 1) + v * (__m256){1, 1, 1, 1, -1, -1, -1, -1};
    }
#pragma GCC unroll 4
    for (int stride = 1; stride < BLOCK / LANES; stride *= 2)
#pragma GCC unroll 16
        for (int i = 0; i < BLOCK / LANES; i++)
            if (!(i & stride)) {
                __m256 low = rotated[i], high = rotated[i + stride];
                rotated[i] = low + high;
                rotated[i + stride] = low - high;
            }
}

/* Returns what one unit of `rounded` is worth. */
static inline float round_block(const float *block, const float *signs, int32_t *rounded) {
    __m256 rotated[BLOCK / LANES], squares = {0}, peaks = {0};
    rotate(block, signs, rotated);
    for (int i = 0; i < BLOCK / LANES; i++) {
        squares += rotated[i] * rotated[i];
        peaks = _mm256_max_ps(peaks, rotated[i] * rotated[i]);
    }
    squares += _mm256_permute_ps(squares, NEIGHBOURS);
    squares += _mm256_permute_ps(squares, TWO_APART);
    squares += _mm256_permute2f128_ps(squares, squares, 1);
    __m256 least = _mm256_max_ps(squares * (1.0f / LENGTH / LENGTH), peaks * (1.0f / LARGEST / LARGEST));
    least = _mm256_max_ps(least, _mm256_permute_ps(least, NEIGHBOURS));
    least = _mm256_max_ps(least, _mm256_permute_ps(least, TWO_APART));
    least = _mm256_max_ps(least, _mm256_permute2f128_ps(least, least, 1));
    float unit = sqrtf(least[0] + FLT_MIN), inverse = 1 / unit;
    for (int i = 0; i < BLOCK / LANES; i++)
        _mm256_storeu_si256((__m256i *)rounded + i, _mm256_cvtps_epi32(rotated[i] * inverse));
    return unit * (1 / sqrtf(BLOCK));
}

static inline void round_inputs(const float *block, const float *signs, Inputs *inputs, int row) {
    int32_t rounded[BLOCK];
    inputs->scales[row] = round_block(block, signs, rounded);
    for (int pair = 0; pair < PAIRS; pair++) {
        uint32_t both = (uint32_t)(rounded[pair] + LARGEST) | (uint32_t)(rounded[pair + PAIRS] + LARGEST) << 8;
        inputs->pairs[row][pair] = both | both << 16;
    }
}

/* Sums may wrap around on the way. Only the last must fit. */
static inline void add_tile(const Inputs *inputs, const Weights *weights, __m256 (*totals)[TILE_COLUMNS / LANES]) {
    __m256i sums[TILE_ROWS][2];
    for (int row = 0; row < TILE_ROWS; row++)
        for (int half = 0; half < 2; half++) sums[row][half] = _mm256_loadu_si256((__m256i *)weights->unshift + half);
#pragma GCC unroll 4
    for (int pair = 0; pair < PAIRS; pair++) {
        __m256i left = _mm256_loadu_si256((__m256i *)weights->pairs[pair]);
        __m256i right = _mm256_loadu_si256((__m256i *)weights->pairs[pair] + 1);
#pragma GCC unroll 6
        for (int row = 0; row < TILE_ROWS; row++) {
            __m256i values = _mm256_set1_epi32(inputs->pairs[row][pair]), product;
            /* Left to itself, the compiler reorders the products and runs out of registers. */
            __asm__("vpmaddubsw %4, %3, %2; vpmaddubsw %5, %3, %3; vpaddw %2, %0, %0; vpaddw %3, %1, %1"
                    : "+x"(sums[row][0]), "+x"(sums[row][1]), "=&x"(product), "+x"(values)
                    : "x"(left), "x"(right));
        }
    }
#pragma GCC unroll 6
    for (int row = 0; row < TILE_ROWS; row++)
#pragma GCC unroll 4
        for (int part = 0; part < TILE_COLUMNS / LANES; part++) {
            __m256i both = sums[row][part / 2];
            __m256i sum = _mm256_srai_epi32(part % 2 ? both : _mm256_slli_epi32(both, 16), 16);
            __m256 scale = _mm256_loadu_ps(weights->scales + part * LANES) * inputs->scales[row];
            totals[row][part] += _mm256_cvtepi32_ps(sum) * scale;
        }
}

long packed_bytes(long columns, long depth) { return columns / TILE_COLUMNS * (depth / BLOCK) * sizeof(Weights); }

/* `matrix` is (columns, depth), as in a linear layer. */
void pack(const float *matrix, long columns, long depth, const float *signs, Weights *packed) {
    long blocks = depth / BLOCK;
    for (long column = 0; column < columns; column++)
        for (long block = 0; block < blocks; block++) {
            Weights *weights = packed + column / TILE_COLUMNS * blocks + block;
            int32_t rounded[BLOCK], sum = 0, own = column % TILE_COLUMNS;
            /* Columns LANES apart share 32 bits of a register, so that two shifts part their sums. */
            int place = own / (2 * LANES) * 2 * LANES + own % LANES * 2 + own / LANES % 2;
            weights->scales[own] = round_block(matrix + column * depth + block * BLOCK, signs, rounded);
            for (int i = 0; i < BLOCK; i++) {
                weights->pairs[i % PAIRS][place][i / PAIRS] = rounded[i];
                sum += rounded[i];
            }
            weights->unshift[place] = -LARGEST * sum;
        }
}

/* out (rows, columns) = x (rows, depth) times the transpose of the packed matrix, plus bias. */
void multiply(const float *x, long rows, long columns, long depth, const float *signs, const Weights *packed,
              const float *bias, float *out) {
    long blocks = depth / BLOCK;
    Inputs inputs[blocks][TILES];
    __m256 totals[TILES * TILE_ROWS][TILE_COLUMNS / LANES];
    for (long first = 0; first < rows; first += TILES * TILE_ROWS) {
        int count = rows - first < TILES * TILE_ROWS ? rows - first : TILES * TILE_ROWS;
        int tiles = (count + TILE_ROWS - 1) / TILE_ROWS;
        for (int row = 0; row < tiles * TILE_ROWS; row++) {
            const float *values = x + (first + (row < count ? row : 0)) * depth; /* the first row fills the last tile */
            for (long block = 0; block < blocks; block++)
                round_inputs(values + block * BLOCK, signs, &inputs[block][row / TILE_ROWS], row % TILE_ROWS);
        }
        const Weights *weights = packed;
        for (long column = 0; column < columns; column += TILE_COLUMNS) {
            for (int row = 0; row < tiles * TILE_ROWS; row++) memcpy(totals[row], bias + column, sizeof totals[row]);
            for (long block = 0; block < blocks; block++, weights++)
                for (int tile = 0; tile < tiles; tile++) {
                    for (unsigned ahead = tile * 64; ahead < sizeof(Weights); ahead += tiles * 64)
                        __builtin_prefetch((const char *)(weights + 1) + ahead);
                    add_tile(&inputs[block][tile], weights, totals + tile * TILE_ROWS);
                }
            for (int row = 0; row < count; row++)
                memcpy(out + (first + row) * columns + column, totals[row], sizeof totals[row]);
        }
    }
}
