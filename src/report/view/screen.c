#define NCURSES_NOMACROS
#include "report/view/screen.h"

#include "base/lazy.h"
#include "report/text.h"

#include <curses.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

// clang-format off
#define CURSES_SYMBOLS(X) \
    X(newterm) X(endwin) X(delscreen) X(stdscr) X(cbreak) X(noecho) X(keypad) X(curs_set) \
    X(set_escdelay) X(start_color) X(use_default_colors) X(init_pair) X(getmaxx) X(getmaxy) \
    X(werase) X(wmove) X(wattrset) X(waddnstr) X(wrefresh) X(wgetch)
// clang-format on
LAZY_LIBRARY(curses, CURSES_SYMBOLS)

enum {
    ESCAPE_DELAY_MS = 25,
    HANGING_INDENT = 4,
};

struct screen {
    struct curses curses;
    SCREEN *terminal;
    WINDOW *window;
};

static void set_colours(const struct curses *curses) {
    if (!colour_is_allowed() || curses->start_color() == ERR)
        return;
    curses->use_default_colors();
    curses->init_pair(STYLE_GOOD, COLOR_GREEN, -1);
    curses->init_pair(STYLE_BAD, COLOR_RED, -1);
    curses->init_pair(STYLE_DOUBTFUL, COLOR_YELLOW, -1);
}

struct screen *screen_open(GError **error) {
    struct curses curses;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        fail_with(error, "`assay view` needs a terminal; --html writes the same as a page");
        return NULL;
    }
    if (!curses_load(&curses, LAZY_NCURSES, error))
        return NULL;
    setlocale(LC_CTYPE, "C.UTF-8");
    SCREEN *terminal = curses.newterm(NULL, stdout, stdin);
    if (!terminal) {
        fail_with(error, "ncurses does not know this kind of terminal: check TERM");
        return NULL;
    }
    struct screen screen = {curses, terminal, *curses.stdscr};
    curses.cbreak();
    curses.noecho();
    curses.keypad(screen.window, true);
    curses.curs_set(0);
    curses.set_escdelay(ESCAPE_DELAY_MS);
    set_colours(&curses);
    return g_memdup2(&screen, sizeof screen);
}

void screen_close(struct screen *screen) {
    screen->curses.endwin();
    screen->curses.delscreen(screen->terminal);
    g_free(screen);
}

struct area screen_erase(struct screen *screen) {
    screen->curses.werase(screen->window);
    return (struct area){0, 0, screen->curses.getmaxy(screen->window),
                         screen->curses.getmaxx(screen->window)};
}

static int attributes_of(enum style style) {
    if (style == STYLE_PLAIN || style == STYLE_FAINT)
        return style == STYLE_FAINT ? A_DIM : A_NORMAL;
    return (int)(A_BOLD | (style == STYLE_BOLD ? 0 : NCURSES_BITS(style, 0)));
}

struct pen {
    const char *at;
    enum style style;
    int word_end; /* the columns up to the last space of the row */
};

/* Draws what fits of the pen's line, unless `window` is NULL. Returns the columns filled. */
static int draw_row(const struct curses *curses, WINDOW *window, struct pen *pen, int columns,
                    bool highlighted) {
    int filled = 0;
    for (;;) {
        pen->at = text_skip_style(pen->at, &pen->style);
        gunichar character = g_utf8_get_char(pen->at);
        int width = g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
        if (character == '\0' || character == '\n' || filled + width > columns)
            return filled;
        const char *next = g_utf8_next_char(pen->at);
        if (window) {
            curses->wattrset(window, highlighted ? (int)A_REVERSE : attributes_of(pen->style));
            curses->waddnstr(window, pen->at, (int)(next - pen->at));
        }
        filled += width;
        pen->word_end = character == ' ' ? filled : pen->word_end;
        pen->at = next;
    }
}

void screen_put(struct screen *screen, struct area area, const char *line, bool highlighted) {
    const struct curses *curses = &screen->curses;
    if (area.rows < 1 || curses->wmove(screen->window, area.row, area.column) == ERR)
        return;
    g_autofree char *padded = g_strdup_printf("%s%*s", line, highlighted ? area.columns : 0, "");
    draw_row(curses, screen->window, &(struct pen){.at = padded}, area.columns, highlighted);
}

/* A row that is too long breaks at a space, unless that would leave it nearly empty. */
static int columns_to_fill(struct pen pen, int columns) {
    pen.word_end = 0;
    draw_row(NULL, NULL, &pen, columns, false);
    return *pen.at && *pen.at != '\n' && pen.word_end > columns / 3 ? pen.word_end : columns;
}

int screen_flow(struct screen *screen, struct area area, const char *lines, int skipped) {
    const struct curses *curses = &screen->curses;
    struct pen pen = {.at = lines};
    int rows = 0;
    for (int indent = 0; *pen.at && area.columns > 2 * HANGING_INDENT; rows++) {
        bool shown =
            rows >= skipped && rows < skipped + area.rows &&
            curses->wmove(screen->window, area.row + rows - skipped, area.column + indent) != ERR;
        draw_row(curses, shown ? screen->window : NULL, &pen,
                 columns_to_fill(pen, area.columns - indent), false);
        indent = *pen.at == '\n' ? 0 : HANGING_INDENT;
        pen.at += *pen.at == '\n';
    }
    return rows;
}

void screen_show(struct screen *screen) {
    screen->curses.wrefresh(screen->window);
}

int screen_read_key(struct screen *screen) {
    static const int keys[][2] = {
        {KEY_UP, SCREEN_UP},         {KEY_DOWN, SCREEN_DOWN},
        {KEY_LEFT, SCREEN_LEFT},     {KEY_RIGHT, SCREEN_RIGHT},
        {KEY_PPAGE, SCREEN_PAGE_UP}, {KEY_NPAGE, SCREEN_PAGE_DOWN},
        {KEY_HOME, SCREEN_HOME},     {KEY_END, SCREEN_END},
        {KEY_ENTER, SCREEN_ENTER},   {KEY_BACKSPACE, SCREEN_ESCAPE},
        {ERR, SCREEN_GONE},
    };
    int key = screen->curses.wgetch(screen->window);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (key == keys[i][0])
            return keys[i][1];
    return key;
}
