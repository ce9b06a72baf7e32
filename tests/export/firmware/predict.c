/* Prints the self-test's failures, and then a line of results for each row of float32 in rows.bin. */
#include <stdio.h>

#define NOSE_SELF_TEST
#include "nose.h"

int main(void)
{
    float readings[NOSE_FEATURES];
    FILE *rows = fopen("rows.bin", "rb");
    printf("%d\n", nose_self_test());
    while (fread(readings, sizeof readings, 1, rows)) {
        const nose_result result = nose_predict(readings);
        printf("%d", result.unfamiliar);
#if NOSE_CLASSES
        printf(" %d %.9g", result.label, (double)result.confidence);
#else
        printf(" 0 1");
#endif
#if NOSE_ANALYTES
        for (int i = 0; i < NOSE_ANALYTES; i++)
            printf(" %.9g %.9g %.9g %d", (double)result.amounts[i], (double)result.low[i], (double)result.high[i],
                   result.outside[i]);
#endif
        printf("\n");
    }
    return fclose(rows);
}
