/* Searches pieces of a Lendwatt part file again, from the definitions in bases.md, and compares the results.
 * It shares no code with Lendwatt, and needs only GCC or Clang on a 64-bit machine.
 *
 *     cc -O2 -o check-piece check-piece.c
 *     ./check-piece FILE LINE...       the pieces on those lines, which count from 1; or `all`
 *
 * It checks every line's checksum too, and counts the part's pieces. It exits with 0 if all is the same, 1 if not or
 * if `all` finds a piece missing, and 2 if it cannot tell.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 Number;
typedef unsigned __int128 Set; /* Bit d stands for the digit d. */
#define REPEAT (~(Set)0)       /* No base has 128 digits, so this is no set. */
#define MAX_PIECES (1ull << 32)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MAX_DIGITS = 100, MAX_LINE = 1 << 20 };
typedef struct { int length, digit[MAX_DIGITS]; } Digits; /* The lowest is first. */
typedef struct { size_t length, room; struct { Number n; Set set; } *item; } List;

static unsigned b;
static Number start, end;                /* The numbers that are being searched. */
static int is_root[MAX_DIGITS], root_count;
static int f, k, low, high_from[2];      /* The method's parameters. */
static uint64_t count[MAX_DIGITS];
static uint32_t checksum;
static List finds;

static void fail(const char *why) { fprintf(stderr, "check-piece: %s\n", why); exit(2); }

static void add(List *list, Number n, Set set) {
  if (list->length == list->room) {
    list->room = 2 * list->room + 64;
    if (!(list->item = realloc(list->item, list->room * sizeof *list->item))) fail("out of memory");
  }
  list->item[list->length].n = n;
  list->item[list->length++].set = set;
}

/* Arithmetic, by long multiplication in base b. */

static Number power(int exponent) { return exponent == 0 ? 1 : b * power(exponent - 1); }

static void multiply(const Digits *x, const Digits *y, int most, Digits *product) {
  unsigned carry = 0;
  int i;
  for (i = 0; i < most && (i < x->length + y->length - 1 || carry > 0); i++) {
    for (int j = i < y->length ? 0 : i - y->length + 1; j <= i && j < x->length; j++)
      carry += x->digit[j] * y->digit[i - j];
    product->digit[i] = carry % b;
    carry /= b;
  }
  product->length = i;
}

/* The square and the cube, or only the lowest `most` digits of each. */
static void powers(Number n, int most, Digits p[2]) {
  Digits d;
  for (d.length = 0; n >> 64; n /= b) d.digit[d.length++] = n % b;
  for (uint64_t rest = n; rest > 0; rest /= b) d.digit[d.length++] = rest % b;
  multiply(&d, &d, most, &p[0]);
  multiply(&p[0], &d, most, &p[1]);
}

static Set with(Set set, int digit) { return set >> digit & 1 ? REPEAT : set | (Set)1 << digit; }

/* The lowest `many` digits of both powers. */
static Set lowest(Number n, int many) {
  Digits p[2];
  Set set = 0;
  powers(n, many, p);
  for (int e = 0; e < 2; e++)
    for (int i = 0; i < many; i++) set = with(set, i < p[e].length ? p[e].digit[i] : 0);
  return set;
}

/* The leading digits that the powers of `first` and `last` share, down to a position in each at most. */
static Set shared(Number first, Number last, const int from[2]) {
  Digits p[2], q[2];
  Set set = 0;
  powers(first, MAX_DIGITS, p);
  powers(last, MAX_DIGITS, q);
  for (int e = 0; e < 2; e++)
    for (int i = p[e].length - 1; i >= from[e] && p[e].digit[i] == q[e].digit[i]; i--) set = with(set, p[e].digit[i]);
  return set;
}

/* The same for the aligned block of b^f numbers from `block`, as far as it is being searched. */
static Set certificate(Number block, const int from[2]) {
  Number last = block + power(f) - 1;
  return shared(block < start ? start : block, last < end ? last : end - 1, from);
}

static int are_apart(Set x, Set y) { return x != REPEAT && y != REPEAT && !(x & y); }

/* Counts n's distinct digits, and lists it if it has more than `cutoff`. */
static unsigned test_fully(Number n, unsigned cutoff) {
  Digits p[2];
  Set set = 0;
  powers(n, MAX_DIGITS, p);
  for (int e = 0; e < 2; e++)
    for (int i = 0; i < p[e].length; i++) set |= (Set)1 << p[e].digit[i];
  unsigned uniques = __builtin_popcountll(set) + __builtin_popcountll(set >> 64);
  if (uniques > cutoff) add(&finds, n, uniques);
  return uniques;
}

/* The join, which finds the numbers that pass a filter without looking at each of the others. */

/* Adds `digits` to each of some residues, and keeps those with no repeat among the lowest `many` of the powers. */
static void sift(const List *residues, Number digits, int many, List *kept) {
  kept->length = 0;
  for (size_t i = 0; i < residues->length; i++) {
    Set set = lowest(residues->item[i].n + digits, many);
    if (set != REPEAT) add(kept, residues->item[i].n + digits, set);
  }
}

/* The residues modulo b^f with no repeat. */
static void list_lows(List *lows) {
  lows->length = 0;
  for (Number n = 0; n < power(f); n++)
    if (lowest(n, f) != REPEAT) add(lows, n, 0);
}

/* Visits each n in a root class whose residue modulo b^k is listed, and shares no digit with its certificate.
 * The residues all have the digits f to k - 1 that `middle` has. */
static void join(const List *residues, Number middle, const int from[2], void (*visit)(Number n, Number block)) {
  static List by_class[MAX_DIGITS];
  for (unsigned c = 0; c < b - 1; c++) by_class[c].length = 0;
  for (size_t i = 0; i < residues->length; i++)
    add(&by_class[residues->item[i].n % (b - 1)], residues->item[i].n, residues->item[i].set);
  for (Number step = power(k), top = start - start % step; top + middle < end; top += step) {
    Set set = top + middle + power(f) > start ? certificate(top + middle, from) : REPEAT;
    for (unsigned c = 0, top_class = top % (b - 1); c < b - 1 && set != REPEAT; c++) {
      const List *list = &by_class[c];
      for (size_t i = 0, length = is_root[(top_class + c) % (b - 1)] ? list->length : 0; i < length; i++)
        if (!(list->item[i].set & set) && top + list->item[i].n >= start && top + list->item[i].n < end)
          visit(top + list->item[i].n, top + middle);
    }
  }
}

/* The methods. */

static void count_survivor(Number n, Number block) {
  static Number known_block = REPEAT;
  static Set set;
  if (block != known_block) set = certificate(known_block = block, (int[]){k + 2, k + 2});
  count[0]++;
  if (n < power((k + 3) / 2) || are_apart(lowest(n, k + 2), set)) {
    count[1]++;
    checksum += (uint32_t)n * test_fully(n, b - 1);
  }
}

static void search_slices(Number first, Number size) {
  static List lows, stems, residues;
  list_lows(&lows);
  for (Number slice = first; slice < first + size; slice++) {
    sift(&lows, slice * power(f), k - 1, &stems);
    for (unsigned digit = 0; digit < b; digit++) {
      sift(&stems, digit * power(k - 1), k, &residues);
      join(&residues, digit * power(k - 1) + slice * power(f), (int[]){k, k}, count_survivor);
    }
  }
}

static void count_if_witness(Number n, Number block) {
  (void)block;
  Set set = lowest(n, low);
  if (set != REPEAT && are_apart(set, shared(n, n, high_from))) {
    count[0]++;
    checksum += (uint32_t)n * test_fully(n, b - 1);
  }
}

/* Any f and k up to `low` give the same witnesses. These give them soonest. */
static void search_for_witnesses(void) {
  static List lows, residues;
  f = low < 3 || end - start < power(4) ? 2 : 3;
  for (k = f; k < low && power(k + 1 + f) <= end - start;) k++;
  list_lows(&lows);
  for (Number middle = 0; middle < power(k); middle += power(f)) {
    sift(&lows, middle, k, &residues);
    join(&residues, middle, high_from, count_if_witness);
  }
}

/* The file. */

static Number read_number(const char *text) {
  Number n = 0;
  while (*text >= '0' && *text <= '9') n = 10 * n + (*text++ - '0');
  return n;
}

static void write_number(FILE *out, Number n) {
  if (n >= 10) write_number(out, n / 10);
  fputc('0' + (int)(n % 10), out);
}

static uint32_t crc32(uint32_t crc, const char *text) {
  for (crc = ~crc; *text; text++) {
    crc ^= (unsigned char)*text;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

/* Takes the checksum off a line, and says whether it was right. */
static int unseal(char *line, uint32_t before) {
  for (size_t length = strlen(line); length > 0 && strchr(" \t\r\n", line[length - 1]);) line[--length] = 0;
  char *written = strrchr(line, ' ');
  if (!written) return 0;
  *written++ = 0;
  return strlen(written) == 8 && strtoul(written, NULL, 16) == crc32(before, line);
}

/* The least n whose square and cube have at least so many digits between them. */
static Number least_with(int digits) {
  Number below = 0;
  for (int bit = b < 64 ? 2 * b : 127; bit >= 0; bit--) {
    Digits p[2];
    powers(below | (Number)1 << bit, MAX_DIGITS, p);
    if (p[0].length + p[1].length < digits) below |= (Number)1 << bit;
  }
  return below + 1;
}

static int by_number(const void *x, const void *y) { return *(Number *)x < *(Number *)y ? -1 : 1; }

/* Gives a piece's counts and finds, as its line should have them. */
static char *search(const char *method, Number first, Number size, int has_checksum) {
  char *text;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  memset(count, 0, sizeof count);
  checksum = finds.length = 0;
  if (sscanf(method, "midout:%d,%d", &f, &k) == 2) {
    search_slices(first, size);
    fprintf(out, has_checksum ? " %llu %llu %08x" : " %llu %llu -", (long long)count[0], (long long)count[1], checksum);
  } else {
    start = first;
    end = first + size;
    if (sscanf(method, "witnesses:%d,%d,%d", &low, &high_from[0], &high_from[1]) == 3) {
      search_for_witnesses();
      fprintf(out, " %llu %08x", (long long)count[0], checksum);
    } else if (!strcmp(method, "list")) { /* The witnesses of any such definition hold the nice numbers. */
      high_from[0] = high_from[1] = low = b < 40 ? 2 : 8;
      search_for_witnesses();
    } else if (!strcmp(method, "roots")) {
      for (Number n = start; n < end && root_count > 0; n++)
        if (is_root[n % (b - 1)]) count[0]++, test_fully(n, b - 1);
      fprintf(out, " %llu", (long long)count[0]);
    } else if (!strcmp(method, "histogram")) {
      for (Number n = start; n < end; n++) count[test_fully(n, 9 * b / 10) - 1]++;
      for (unsigned i = 0; i < b; i++) fprintf(out, " %llu", (long long)count[i]);
    } else fail("the method is unknown");
  }
  if (finds.length > 0) qsort(finds.item, finds.length, sizeof *finds.item, by_number);
  for (size_t i = 0; i < finds.length; i++) {
    fputc(' ', out);
    write_number(out, finds.item[i].n);
    fprintf(out, ":%d", (int)finds.item[i].set);
  }
  fclose(out);
  return text;
}

/* Which of its part's pieces a file has. Piece p of the base belongs to part p mod N + 1. */

static Number origin, positions, piece_size, part_pieces, pieces_present;
static unsigned part, parts;
static unsigned char *is_present;

static void begin_counting(const char *header, const char *method) {
  int has_slices = sscanf(method, "midout:%d,%d", &f, &k) == 2;
  origin = has_slices ? 0 : start;
  positions = has_slices ? power(k - 1 - f) : end - start;
  char size[48];
  const char *words = strstr(header, " part ");
  if (!words || sscanf(words, " part %u/%u piece %47s", &part, &parts, size) != 3) return;
  if (part < 1 || part > parts || !(piece_size = read_number(size))) fail("there is no such part");
  part_pieces = (positions / piece_size + (positions % piece_size > 0) + parts - part) / parts;
  if (!(is_present = calloc(MAX_PIECES / 8, 1))) fail("out of memory");
}

static void count_piece(Number first, Number size) {
  Number offset = first - origin, in_base = offset / piece_size, p = in_base / parts;
  if (first < origin || offset >= positions || offset % piece_size || in_base % parts + 1 != part) return;
  if (size != (positions - offset < piece_size ? positions - offset : piece_size)) return;
  if (p >= MAX_PIECES) fail("the part has too many pieces to count");
  pieces_present += !(is_present[p / 8] >> p % 8 & 1);
  is_present[p / 8] |= 1 << p % 8;
}

/* In a file that is no part, the pieces cover so many positions before their first gap, taken in order. */
static Number unbroken;

static void extend_coverage(Number first, Number size) {
  if (first <= origin + unbroken && first + size > origin + unbroken) unbroken = first + size - origin;
}

int main(int argc, char **argv) {
  static char line[MAX_LINE];
  char method[40], first[48], size[48], start_text[48], end_text[48];
  if (argc < 3) fail("give a part file, and then line numbers or `all`");
  FILE *in = fopen(argv[1], "r");
  if (!in) {
    perror(argv[1]);
    fail("give a part file that can be read");
  }
  int is_all = argc == 3 && !strcmp(argv[2], "all"), unchecked = is_all ? 0 : argc - 2;
  for (int i = 2; i < argc && !is_all; i++)
    if (argv[i][strspn(argv[i], "0123456789")]) fail("give each line's number as a word of its own, or `all`");

  if (!fgets(line, MAX_LINE, in)) fail("the file is empty");
  char *header = strncmp(line, BYTE_ORDER_MARK, 3) ? line : line + 3;
  if (!unseal(header, 0)) fail("the first line is damaged");
  if (sscanf(header, "lendwatt-part 1 base %u mode %*s method %39s start %47s end %47s", &b, method, start_text, end_text) != 4
      || b < 2 || b > 97) fail("this is no part file of version 1");
  uint32_t header_checksum = crc32(0, header);

  start = least_with(b);
  end = least_with(b + 1);
  int is_wrong = start < end && (start != read_number(start_text) || end != read_number(end_text));
  if (is_wrong) puts("line 1: DIFFERENT: that is not the base's range");
  for (unsigned c = 0; c < b - 1; c++)
    root_count += is_root[c] = (c * c + c * c * c) % (b - 1) == b * (b - 1) / 2 % (b - 1);
  begin_counting(header, method);

  for (long number = 2; fgets(line, MAX_LINE, in); number++) {
    int times_named = 0, results = 0, is_cut_short = feof(in);
    for (int i = 2; i < argc; i++) times_named += atol(argv[i]) == number;
    if (strspn(line, " \t\r\n") == strlen(line)) continue;
    if (!unseal(line, header_checksum)) {
      printf("line %ld: %s\n", number, is_cut_short ? "cut short, and passed over" : "DAMAGED");
      is_wrong |= !is_cut_short;
    } else if (sscanf(line, "%47[0-9] %47[0-9] %*d%n", first, size, &results) == 2) {
      if (is_present) count_piece(read_number(first), read_number(size));
      else extend_coverage(read_number(first), read_number(size));
      if (!is_all && times_named == 0) continue;
      char *found = search(method, read_number(first), read_number(size), !strchr(line, '-'));
      int is_same = !strcmp(found, line + results);
      printf("line %ld: %s:%s\n", number, is_same ? "the same" : "DIFFERENT", found);
      fflush(stdout);
      is_wrong |= !is_same;
      unchecked -= times_named;
      free(found);
    }
  }
  if (is_present) {
    printf("The file has %llu of the ", (unsigned long long)pieces_present);
    write_number(stdout, part_pieces);
    printf(" pieces of part %u/%u.\n", part, parts);
    is_wrong |= is_all && pieces_present < part_pieces;
  } else if (unbroken < positions) {
    printf("Taken in order, the pieces do NOT cover the base. Their first gap begins at ");
    write_number(stdout, origin + unbroken);
    puts(".");
  } else {
    puts("The pieces cover the base.");
  }
  if (!is_wrong && unchecked > 0) fail("a line that was asked for is no piece");
  return is_wrong;
}
