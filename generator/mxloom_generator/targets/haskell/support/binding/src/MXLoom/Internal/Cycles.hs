{-# LANGUAGE MagicHash #-}
{-# LANGUAGE UnboxedTuples #-}
-- Every call runs this, so it is optimized even when the rest is not.
{-# OPTIONS_GHC -O -fno-ignore-interface-pragmas #-}

-- | Collects reference cycles between Haskell closures and runtime objects.
module MXLoom.Internal.Cycles
  ( track,
    collectCycles,
  )
where

import Control.Concurrent.MVar
import Control.Monad (filterM, forM, forM_)
import Data.IORef
import qualified Data.Map.Strict as Map
import Data.Maybe (catMaybes, isJust)
import Foreign.Ptr (intPtrToPtr)
import Foreign.StablePtr (castPtrToStablePtr, deRefStablePtr)
import GHC.Exts (mkWeakNoFinalizer#)
import GHC.ForeignPtr (ForeignPtr (..), ForeignPtrContents (PlainForeignPtr))
import GHC.IO (IO (..))
import GHC.IORef (IORef (..))
import GHC.STRef (STRef (..))
import GHC.Weak (Weak (..), deRefWeak, finalize)
import MXLoom.Internal.Object
import MXLoom.Internal.Value
import System.IO.Unsafe (unsafePerformIO)
import System.Mem (performMajorGC, performMinorGC)

-- | The context of a host value is a stable pointer to one.
type Cell = IORef Value

-- | All references, and how many more may be added before the dead ones are pruned.
data References = References !Int [Weak Object]

references :: MVar References
references = unsafePerformIO (newMVar (References 0 []))
{-# NOINLINE references #-}

-- | Keeps a value alive until the reference is released.
heldBy :: a -> Object -> IO (Weak a)
heldBy value object = case objectCount object of
  ForeignPtr _ (PlainForeignPtr (IORef (STRef key))) -> IO $ \before ->
    case mkWeakNoFinalizer# key value before of (# after, weak #) -> (# after, Weak weak #)
  _ -> ioError (userError "a count must come from newForeignPtr")

track :: Object -> IO ()
track object = do
  weak <- object `heldBy` object
  modifyMVarMasked_ references $ \(References room known) ->
    if room > 0
      then pure $! References (room - 1) (weak : known)
      else do
        alive <- filterM (fmap isJust . deRefWeak) known
        pure $! References (length alive + 1024) (weak : alive)

-- | Each row is a context, and then the handles that lead to it, each with its reference count.
collectCycles :: [Value] -> IO Value
collectCycles rows = do
  moved <- moveToOwners [[number | IntValue number <- row] | ListValue row <- rows]
  performMajorGC
  survivors <- forM moved $ \(cell, holds) -> do
    values <- catMaybes <$> mapM deRefWeak holds
    forM_ (take 1 values) (writeIORef cell)
    mapM_ finalize holds
    pure (not (null values))
  -- The finalizers that one collection finds may not run until the next.
  performMinorGC
  pure (BoolValue (not (and survivors)))

moveToOwners :: [[Int]] -> IO [(Cell, [Weak Value])]
moveToOwners rows = do
  References _ known <- readMVar references
  alive <- filterM (fmap not . readIORef . objectDisposed) . catMaybes =<< mapM deRefWeak known
  let byHandle = Map.fromListWith (++) [(fromIntegral (objectHandle each), [each]) | each <- alive]
      -- An unaccounted reference may belong to a result that is still being decoded.
      owners (handle : count : rest) = case Map.lookup handle byHandle of
        Just found | length found == count -> (found ++) <$> owners rest
        _ -> Nothing
      owners _ = Just []
  forM [(context, found) | context : counts <- rows, Just found <- [owners counts]] $ \(context, found) -> do
    cell <- deRefStablePtr (castPtrToStablePtr (intPtrToPtr (fromIntegral context)))
    value <- readIORef cell
    holds <- mapM (value `heldBy`) found
    (cell, holds) <$ writeIORef cell NoneValue
{-# NOINLINE moveToOwners #-}
