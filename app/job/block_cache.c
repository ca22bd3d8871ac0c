#include "app/job/block_cache.h"

#include "kernels/base/array.h"

static bool is_needed(const BlockCache *cache, const Block *block) {
    for (size_t i = 0; i < COUNT_OF(cache->needed); i++)
        if (block->file.size && hash_equal(block->name, cache->needed[i])) return true;
    return false;
}

/* There are as many slots as needed blocks, so one that is missing finds a spare slot. */
static bool fetch(BlockCache *cache, Hash name, const Block **found, Error *error) {
    Block *spare = cache->blocks;
    for (Block *block = cache->blocks; block < cache->blocks + COUNT_OF(cache->blocks); block++) {
        *found = block;
        if (block->file.size && hash_equal(block->name, name)) return true;
        if (!is_needed(cache, block)) spare = block;
    }
    block_free(spare);
    *found = spare;
    return job_read_block(cache->job->folder.text, name, spare, error);
}

static bool fetch_next(void *context, Error *error) {
    BlockCache *cache = context;
    const Block *block;
    return fetch(cache, cache->needed[2], &block, error) && fetch(cache, cache->needed[3], &block, error);
}

bool block_cache_get(BlockCache *cache, const JobUnit *unit, const JobUnit *next, const Block **query,
                     const Block **target, Error *error) {
    background_abandon(&cache->reader); /* if it failed, so will the read below, at the right moment */
    const JobPlace *places = cache->job->places;
    const JobUnit *units[] = {unit, next ? next : unit};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        cache->needed[2 * i] = places[units[i]->query_place].block;
        cache->needed[2 * i + 1] = places[units[i]->target_place].block;
    }
    if (!fetch(cache, cache->needed[0], query, error) || !fetch(cache, cache->needed[1], target, error)) return false;
    if (next) background_start(&cache->reader, fetch_next, cache);
    return true;
}

void block_cache_free(BlockCache *cache) {
    background_abandon(&cache->reader);
    for (size_t i = 0; i < COUNT_OF(cache->blocks); i++) block_free(&cache->blocks[i]);
}
