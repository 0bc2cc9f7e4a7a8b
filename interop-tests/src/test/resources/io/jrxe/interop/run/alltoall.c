/* Every rank sends every other a block of its own, and checks those that it gets. */
#include <mpi.h>
#include <stdio.h>

enum { MOST_RANKS = 8, WORDS = 8192 };

static int out[MOST_RANKS][WORDS], in[MOST_RANKS][WORDS];

static int word(int from, int to, int index)
{
    return (from * MOST_RANKS + to) * WORDS + index + 1;
}

int main(int argc, char **argv)
{
    int rank, ranks, length, right = 0;
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Get_processor_name(host, &length);
    if (ranks > MOST_RANKS)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    for (int i = 0; i < ranks * WORDS; i++)
        out[i / WORDS][i % WORDS] = word(rank, i / WORDS, i % WORDS);
    MPI_Alltoall(out, WORDS, MPI_INT, in, WORDS, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < ranks * WORDS; i++)
        right += in[i / WORDS][i % WORDS] == word(i / WORDS, rank, i % WORDS);
    printf("rank %d on %s: %d words are right\n", rank, host, right);
    return MPI_Finalize();
}
