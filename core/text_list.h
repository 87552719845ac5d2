// Items joined by "; ", in memory that the caller frees. NULL is the empty list.
#pragma once

// Adds those of the items that the list lacks, unless memory is short.
void text_list_add(char **list, const char *items);
