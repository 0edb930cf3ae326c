
-- | What 'show' gives for an object.
module MXLoom.Internal.Showing
  ( showObject,
    printObject,
  )
where

import Data.IORef (readIORef)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Object
import MXLoom.Internal.Value
import System.IO.Unsafe (unsafePerformIO)

-- | The object as it is when the text is first needed.
showObject :: IsObject a => a -> String
showObject = unsafePerformIO . readable . toObject
{-# NOINLINE showObject #-}

-- | Rewrite rules put this in place of 'print', whose 'show' an optimizer would lift out of a loop.
printObject :: IsObject a => a -> IO ()
printObject object = readable (toObject object) >>= putStrLn
{-# NOINLINE printObject #-}

readable :: Object -> IO String
readable object = do
  disposed <- readIORef (objectDisposed object)
  if disposed
    then pure "<disposed>"
    else dropWhile (== '\n') <$> Call.run "base.describe" [ObjectValue object]
