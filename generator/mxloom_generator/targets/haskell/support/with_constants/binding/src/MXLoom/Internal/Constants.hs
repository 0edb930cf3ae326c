
-- | Values that never change, and are read from the library when they are first needed.
module MXLoom.Internal.Constants (constant) where

import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Decode
import System.IO.Unsafe (unsafePerformIO)

constant :: FromValue a => String -> a
constant key = unsafePerformIO (Call.run key [])
{-# NOINLINE constant #-}
