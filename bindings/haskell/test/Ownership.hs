{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Who keeps an object alive, and when it is freed.
module Ownership (tests) where

import Control.Exception (throw, throwIO)
import Control.Monad (forM, replicateM_, void, when)
import Data.IORef
import Data.Maybe (isJust)
import Harness
import MXLoom
import qualified MXLoom.Base as Base
import qualified MXLoom.KVStore as KVStore
import qualified MXLoom.LRScheduler as LRScheduler
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Optimizer as Optimizer
import System.Mem (performMajorGC)
import System.Mem.Weak (deRefWeak)

-- | The live handles, once what a freed callback held has been freed too.
settled :: IO Int
settled = replicateM_ 3 (performMajorGC >> performMajorGC >> Base.liveHandles) >> Base.liveHandles

leavesNothing :: IO a -> IO ()
leavesNothing action = do
  before <- settled
  void action
  settled `shouldReturn` before

-- | Gives a counter to a maker of host code, and tells whether anything still holds that counter.
watching :: (IORef Int -> IO a) -> IO (a, IO Bool)
watching make = do
  counter <- newIORef 0
  weak <- mkWeakIORef counter (pure ())
  made <- make counter
  pure (made, settled >> isJust <$> deRefWeak weak)

storeOfOnes :: IO KVStore
storeOfOnes = do
  store <- KVStore.create Nil
  KVStore.init store 0 =<< ND.ones [2] Nil
  pure store

pushOnes :: KVStore -> IO ()
pushOnes store = ND.ones [2] Nil >>= \ones -> KVStore.push store 0 ones Nil

residentMegabytes :: IO Int
residentMegabytes = do
  status <- readFile "/proc/self/status"
  pure $! sum [read size `div` 1024 | "VmRSS:" : size : _ <- map words (lines status)]

tests :: [Test]
tests =
  [ ( "references to one object are equal",
      do
        x <- ND.ones [1] Nil
        NDArray.astype x #float32 (#copy := False .& Nil) `shouldReturn` x
        (== x) <$> NDArray.copy x `shouldReturn` False
    ),
    ( "100,000 dropped arrays leave no handle",
      leavesNothing $ do
        x <- ND.ones [4] Nil
        replicateM_ 20 (replicateM_ 5000 (x .+ 1) >> performMajorGC)
    ),
    ( "750 arrays of 4 MB keep memory level without a manual collection",
      do
        before <- residentMegabytes
        levels <- forM [1 .. 15 :: Int] $ \_ ->
          replicateM_ 50 (ND.ones [1024, 1024] Nil) >> residentMegabytes
        filter (> before + 600) levels `shouldBe` []
    ),
    ( "a callback's array can be kept",
      leavesNothing $ do
        kept <- newIORef []
        withObject storeOfOnes $ \store -> do
          KVStore.setUpdater store $ \_ pushed _ -> modifyIORef kept (pushed :)
          pushOnes store
        _ <- settled
        [array] <- readIORef kept
        pure array `shouldHold` [1, 1]
    ),
    ( "an updater lives as long as its store",
      do
        (store, held) <- watching $ \calls -> do
          store <- storeOfOnes
          store <$ KVStore.setUpdater store (\_ _ _ -> modifyIORef calls (+ 1))
        held `shouldReturn` True
        pushOnes store
        held `shouldReturn` False
    ),
    ( "a subclass's overrides live as long as their holder",
      do
        (optimizer, held) <- watching $ \calls -> do
          let rate _ _ = 0.125 <$ modifyIORef calls (+ 1)
              constant = (LRScheduler.subclass "Constant") {LRScheduler.onRate = Just rate}
          scheduler <- newLRScheduler (#overrides := constant .& Nil)
          newSGD (#lr_scheduler := scheduler .& Nil)
        held `shouldReturn` True
        Optimizer.learningRate optimizer `shouldReturn` 0.125
        held `shouldReturn` False
    ),
    ( "an updater that holds its store lives as long as another reference to the store",
      leavesNothing $ do
        (store, held) <- watching $ \calls -> do
          store <- storeOfOnes
          store <$ KVStore.setUpdater store (\_ _ _ -> KVStore.rank store >> modifyIORef calls (+ 1))
        held `shouldReturn` True
        pushOnes store
        held `shouldReturn` False
    ),
    ( "a disposed reference is an error, and others live on",
      do
        x <- ND.ones [1] Nil
        same <- NDArray.astype x #float32 (#copy := False .& Nil)
        dispose x >> dispose x
        failsWith @InvalidValueError "disposed" (NDArray.shape x)
        pure same `shouldHold` [1]
    ),
    ( "withDisposal frees all but what is kept",
      do
        before <- settled
        (dropped, kept) <- withDisposal $ do
          x <- ND.ones [1] Nil
          inner <- withDisposal (keep =<< x .+ 1 .+ 1)
          (,) inner <$> (keep =<< inner .* 2)
        Base.liveHandles `shouldReturn` before + 1
        failsWith @InvalidValueError "disposed" (NDArray.shape dropped)
        pure kept `shouldHold` [6]
    ),
    ( "failed calls leave neither handles nor closures",
      leavesNothing $ do
        store <- storeOfOnes
        throwsBack $ \exception -> do
          KVStore.setUpdater store $ \key _ _ -> when (key == KeyInt 0) (throwIO exception)
          pushOnes store
        ((), held) <- watching $ \calls -> throwsBack $ \exception ->
          newCustomMetric (\_ _ -> 0 <$ modifyIORef calls (+ 1)) (#name := throw exception .& Nil)
        held `shouldReturn` False
    )
  ]
