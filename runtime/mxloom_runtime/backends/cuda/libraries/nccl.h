/* The part of NCCL 2 that is used, for cffi. A test compares it with NVIDIA's header. */

typedef struct ncclComm *ncclComm_t;
typedef struct CUstream_st *cudaStream_t;

typedef enum { ncclSuccess = 0 } ncclResult_t;
typedef enum { ncclSum = 0 } ncclRedOp_t;
typedef enum { ncclFloat16 = 6, ncclFloat32 = 7, ncclFloat64 = 8 } ncclDataType_t;

const char *ncclGetErrorString(ncclResult_t);
ncclResult_t ncclCommInitAll(ncclComm_t *, int count, const int *devices);
ncclResult_t ncclGroupStart(void);
ncclResult_t ncclGroupEnd(void);
ncclResult_t ncclReduce(
    const void *sent, void *received, size_t count, ncclDataType_t, ncclRedOp_t, int root,
    ncclComm_t, cudaStream_t);
ncclResult_t ncclBroadcast(
    const void *sent, void *received, size_t count, ncclDataType_t, int root,
    ncclComm_t, cudaStream_t);
