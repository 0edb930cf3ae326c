-- | Reads the switches in a mutated copy of the Haskell binding.
module Switches (isOff, not, skip) where

import Data.Word (Word8)
import Foreign.C.Types (CInt (..), CSize (..))
import Foreign.Ptr (Ptr, nullPtr)
import Foreign.Storable (peekElemOff, pokeElemOff)
import System.Environment (getEnv)
import System.IO (IOMode (ReadWriteMode), hFileSize, openFile)
import System.IO.Unsafe (unsafePerformIO)
import System.Posix.IO (handleToFd)
import System.Posix.Types (COff (..), Fd (..))

foreign import ccall unsafe "mmap"
  mmap :: Ptr () -> CSize -> CInt -> CInt -> Fd -> COff -> IO (Ptr Word8)

switches :: Ptr Word8
switches = unsafePerformIO $ do
  file <- getEnv "MXLOOM_MUTANT_SWITCHES" >>= (`openFile` ReadWriteMode)
  size <- hFileSize file
  descriptor <- handleToFd file
  mmap nullPtr (fromIntegral size) readAndWrite shared descriptor 0
  where
    readAndWrite = 3
    shared = 1
{-# NOINLINE switches #-}

isOff :: Int -> Bool
isOff number = unsafePerformIO $ do
  pokeElemOff switches (2 * number + 1) 1
  (== 0) <$> peekElemOff switches (2 * number)
{-# NOINLINE isOff #-}

skip :: Applicative f => f ()
skip = pure ()
