/* Runs answer() on each row of rows.bin on QEMU's Cortex-M4, and prints its result, instructions and stack.
 * Under -icount shift=0 an instruction takes a nanosecond, and SysTick counts at 25 MHz. */
#include <stdio.h>

#define SYSTICK ((volatile unsigned *)0xE000E010)
#define INSTRUCTIONS_A_TICK 40
#define PAINT 0xDEADBEEFu
#define PAINTED 1024

int answer(const float *readings);

int main(void)
{
    static float readings[FEATURES];
    FILE *rows = fopen("rows.bin", "rb");
    SYSTICK[1] = 0xFFFFFF;
    SYSTICK[0] = 5;
    while (fread(readings, sizeof readings, 1, rows)) {
        volatile unsigned *stack;
        __asm__ volatile("mov %0, sp" : "=r"(stack));
        for (int i = 1; i <= PAINTED; i++)
            stack[-i] = PAINT;
        const unsigned before = SYSTICK[2];
        const int result = answer(readings);
        const unsigned ticks = (before - SYSTICK[2]) & 0xFFFFFF;
        int used = PAINTED;
        while (used && stack[-used] == PAINT)
            used--;
        printf("%d %u %d\n", result, ticks * INSTRUCTIONS_A_TICK, 4 * used);
    }
    return fclose(rows);
}
