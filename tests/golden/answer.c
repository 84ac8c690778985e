/* Prints the API walk of the pack that it is given, an answer a line. A line whose numbers follow
 * `~` may differ by rounding between platforms; one whose numbers follow `=` may not. */
#include "tests/golden/api_walk.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 8, MAX_PACK_SIZE = 1 << 20 };

#ifdef __wasi__
#define CAN_MAP false
#else
#define CAN_MAP true
#endif

static void print_answer(void *context, const api_walk_answer *answer)
{
    (void)context;
    printf("%s %c", answer->label, answer->exact ? '=' : '~');
    for (size_t i = 0; i < answer->count; i++)
        printf(" %.*g", answer->exact ? 10 : 7, answer->values[i]);
    putchar('\n');
}

static sp_status load_pack(sp_pack *pack, const char *path)
{
    static uint64_t bytes[MAX_PACK_SIZE / sizeof(uint64_t)];
    FILE *file = fopen(path, "rb");
    if (!file)
        return SP_ERR_IO;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return sp_pack_open(pack, bytes, size);
}

int main(int argc, char **argv)
{
    sp_pack pack;
    sp_status status = argc == 2 ? sp_pack_map(&pack, argv[1]) : SP_ERR_ARGUMENT;
    if (status == SP_ERR_IO && !CAN_MAP)
        status = load_pack(&pack, argv[1]);
    if (status == SP_OK)
        status = sp_pack_verify(&pack, NULL);
    if (status != SP_OK) {
        fprintf(stderr, "answer PACK: %s\n", sp_status_text(status));
        return EXIT_FAILURE;
    }
    api_walk t = {0};
    t.pack = &pack;
    t.rounds = ROUNDS;
    t.listen = print_answer;
    api_walk_run(&t);
    sp_pack_unmap(&pack);
    return EXIT_SUCCESS;
}
