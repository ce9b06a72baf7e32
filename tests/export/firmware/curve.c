/* Prints the features of the response curve in rows.bin. */
#include <stdio.h>

#include "nose.h"

int main(void)
{
    float sensors[NOSE_SENSORS], readings[NOSE_FEATURES] = {0};
    nose_curve curve;
    FILE *rows = fopen("rows.bin", "rb");
    nose_curve_start(&curve);
    while (fread(sensors, sizeof sensors, 1, rows))
        nose_curve_add(&curve, sensors);
    nose_curve_finish(&curve, readings);
    for (int i = 0; i < NOSE_FEATURES; i++)
        printf("%.9g\n", (double)readings[i]);
    return fclose(rows);
}
