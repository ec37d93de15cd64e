// A Windows program with one window: `game.exe full|maximised TITLE`. It says when that is shown.

#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int count, char **words) {
    int is_full = strcmp(words[1], "full") == 0;
    WNDCLASSA kind = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "game"};
    RegisterClassA(&kind);
    int width = is_full ? GetSystemMetrics(SM_CXSCREEN) : 300;
    int height = is_full ? GetSystemMetrics(SM_CYSCREEN) : 200;
    DWORD style = is_full ? WS_POPUP : WS_OVERLAPPEDWINDOW;
    HWND window = CreateWindowA("game", words[2], style, 0, 0, width, height, NULL, NULL, NULL, NULL);
    ShowWindow(window, is_full ? SW_SHOW : SW_SHOWMAXIMIZED);
    SetForegroundWindow(window);
    puts("shown");
    fflush(stdout);
    for (MSG message; GetMessageA(&message, NULL, 0, 0) > 0;) DispatchMessageA(&message);
    return 0;
}
