// Rare corners of the language, which are exact all the same.
// expect: proved *
void *memset(void *, int, unsigned);
void *memcpy(void *, const void *, unsigned);
void *malloc(unsigned);
int printf(const char *, ...);

struct padded {
    char a;
    int b;
};
union overlay {
    struct padded s;
    char raw[8];
};

int *shared = (int[]){1, 2};
int first(void) {
    return shared[0];
}
int (*open_row(void))[] {
    return 0;
}
void fill(int n, int row[n]) {
    row[n - 1] = 9;
}

int main(void) {
    union overlay u, v;
    u.raw[1] = 7;
    memcpy(&v.s, &u.s, sizeof u.s);
    memset(&u.s, 0, sizeof u.s);
    assert(v.raw[1] == 7 && u.raw[1] == 0);

    int table[2][2] = {[1] = {1, 2}, [0] = {5, 6}, {3}, [0][1] = 7};
    assert(table[1][0] == 3 && table[1][1] == 0 && table[0][0] == 5 && table[0][1] == 7);

    union {
        int i;
        char c;
    } last = {.i = 0x01020304, .c = 9};
    assert(last.i == 9);

    char text[] = "abcd";
    __builtin_memmove(text + 1, text, 3);
    char *room = __builtin_alloca(1);
    *room = __builtin_expect(text[3], 0) + __builtin_abs(-1);
    assert(*room == 'd');

    int n = 0;
    {
        __label__ next;
        goto next;
    next:
        n++;
    }
    {
        __label__ next;
        int kept = 2;
        goto next;
    next:
        n += kept;
    }
    assert(n == 3);

    int row[n];
    fill(n, row);
    assert((void *)&row == (void *)row && row[2] == 9);
    int(*none)[] = open_row();
    assert(none == 0);

    assert(first() == 1);
    assert(shared[1] == 2);
    int *heap = malloc(4);
    assert(heap != &n && &n != shared && heap != (int *)-1);
    printf("%d\n", n);
}
