/* How `muster trace record` tells the libraries that it preloads what to do. */
#pragma once

#define MUSTER_FOLDER_VARIABLE "MUSTER_RECORD_FOLDER"
#define MUSTER_MERGE_VARIABLE "MUSTER_RECORD_MERGE"
#define MUSTER_FORCE_VARIABLE "MUSTER_RECORD_FORCE"
