
-- | Finds and opens the C library.
module MXLoom.Internal.Native
  ( Native (..),
    Slot,
    Invoke,
    openNative,
  )
where

import Control.Exception (catch, throwIO)
import Data.Int (Int32, Int64)
import Data.Word (Word64)
import Foreign.C.String (CString)
import Foreign.ForeignPtr (newForeignPtr)
import Foreign.Ptr (FunPtr, Ptr, castFunPtr, intPtrToPtr)
import Foreign.StablePtr (newStablePtr)
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.Object (Handle)
import MXLoom.Internal.Search
import System.IO.Error (ioeGetErrorString)
import System.Posix.DynamicLinker (RTLDFlags (..), dlopen, dlsym)

-- | A C @mxl_value@, or a result, which begins with one.
data Slot

type Open = CString -> Ptr Slot -> IO Int32

type Call = Ptr () -> CString -> Ptr Slot -> Int64 -> Ptr Slot -> IO Int32

type Reply = Word64 -> Int32 -> Ptr Slot -> IO ()

type Invoke = Ptr () -> Ptr Slot -> Ptr Slot -> Int64 -> Word64 -> IO ()

type Register = FunPtr Invoke -> FunPtr (Ptr () -> IO ()) -> IO Int32

data Native = Native
  { nativePath :: FilePath,
    nativeHost :: Int32,
    nativeOpen :: Open,
    nativeCall :: Call,
    nativeReply :: Reply,
    nativeRelease :: Handle -> IO (),
    -- | The same function, for a pointer whose address is the handle.
    nativeFinalizer :: FunPtr (Ptr () -> IO ())
  }

foreign import ccall "dynamic" asOpen :: FunPtr Open -> Open

foreign import ccall "dynamic" asCall :: FunPtr Call -> Call

foreign import ccall "dynamic" asReply :: FunPtr Reply -> Reply

foreign import ccall "dynamic" asRegister :: FunPtr Register -> Register

foreign import ccall unsafe "dynamic" asRelease :: FunPtr (Handle -> IO ()) -> Handle -> IO ()

foreign import ccall "wrapper" wrapInvoke :: Invoke -> IO (FunPtr Invoke)

-- The context of a host value is a stable pointer, so forgetting one needs no Haskell code.
foreign import ccall "&hs_free_stable_ptr" forget :: FunPtr (Ptr () -> IO ())

openNative :: Invoke -> IO Native
openNative invoke = firstOf [] =<< candidates
  where
    firstOf causes [] =
      throwIO (failure "library" ("cannot load the C library" ++ concat (reverse causes)))
    firstOf causes (Candidate path source : rest) =
      load path `catch` \cause ->
        firstOf (concat ["; tried ", path, ", ", source, ": ", ioeGetErrorString cause] : causes) rest
    load path = do
      library <- dlopen path [RTLD_NOW, RTLD_LOCAL]
      open <- dlsym library "mxl_open"
      call <- dlsym library "mxl_call"
      reply <- dlsym library "mxl_reply"
      release <- dlsym library "mxl_release"
      register <- dlsym library "mxl_register_host"
      retire <- dlsym library "mxl_retire_host"
      entry <- wrapInvoke invoke
      host <- asRegister register entry forget
      -- This finalizer runs when GHC shuts down, after which a callback would end the process.
      _ <- newStablePtr =<< newForeignPtr retire (intPtrToPtr (fromIntegral host))
      pure
        Native
          { nativePath = path,
            nativeHost = host,
            nativeOpen = asOpen open,
            nativeCall = asCall call,
            nativeReply = asReply reply,
            nativeRelease = asRelease release,
            nativeFinalizer = castFunPtr release
          }
