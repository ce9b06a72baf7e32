// A stand-in for Arduino and Bosch's library. It plays back rows.bin: a step, a status and ohms for each field.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

enum { BME68X_PARALLEL_MODE = 2, BME68X_HEAT_STAB_MSK = 0x10, BME68X_GASM_VALID_MSK = 0x20, BME68X_NEW_DATA_MSK = 0x80 };

struct bme68xData {
    uint8_t status, gas_index;
    float gas_resistance;
};

struct TwoWire {
    void begin() {}
} Wire;

struct {
    void begin(long) {}
    void println(const char *line) { puts(line); }
} Serial;

struct Bme68x {
    FILE *rows = fopen("rows.bin", "rb");
    float fields[3][3];
    int given;

    void begin(uint8_t, TwoWire &) {}
    void setTPH() {}
    void setHeaterProf(uint16_t *, uint16_t *, uint16_t, uint8_t) {}
    void setOpMode(uint8_t) {}
    uint32_t getMeasDur(uint8_t) { return 41590; }
    uint8_t fetchData()
    {
        given = 0;
        const size_t n = fread(fields, sizeof fields[0], 3, rows);
        if (!n)
            exit(0);
        return uint8_t(n);
    }
    void getData(bme68xData &data)
    {
        const float *field = fields[given++];
        data = {uint8_t(field[1]), uint8_t(field[0]), field[2]};
    }
};

void delay(unsigned long) {}
void setup(), loop();

int main()
{
    for (setup();; loop()) {}
}
