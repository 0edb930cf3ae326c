{-# LANGUAGE OverloadedLabels #-}

-- | Scopes follow the Haskell thread, and threads can share an object.
module Scopes (tests) where

import Control.Concurrent
import Control.Exception (SomeException, throwIO, try)
import Control.Monad (forM, replicateM, (<=<))
import Data.IORef
import Harness
import MXLoom
import qualified MXLoom.Autograd as Autograd
import qualified MXLoom.Context as Context
import qualified MXLoom.KVStore as KVStore
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Sym as Sym

-- | Starts a thread, and gives the action that waits for its result.
spawn :: IO a -> IO (IO a)
spawn action = do
  done <- newEmptyMVar
  _ <- forkIO (try action >>= putMVar done)
  pure (either (\thrown -> throwIO (thrown :: SomeException)) pure =<< takeMVar done)

tests :: [Test]
tests =
  [ ( "scopes nest, and end with an exception",
      do
        Autograd.record Nil $ do
          Autograd.pause Nil Autograd.isRecording `shouldReturn` False
          throwsBack (Autograd.pause Nil . throwIO)
          Autograd.isRecording `shouldReturn` True
        Autograd.isRecording `shouldReturn` False
    ),
    ( "another thread does not see a scope",
      Autograd.record Nil $ do
        wait <- spawn Autograd.isRecording
        wait `shouldReturn` False
    ),
    ( "eight threads each keep their own scope",
      do
        waits <- forM [0 .. 7] $ \device -> spawn $ do
          context <- cpu device
          Context.asDefault context . replicateM 50 $ do
            x <- ND.full [1] device Nil
            NDArray.attachGrad x Nil
            y <- Autograd.record Nil (yield >> x .* x)
            NDArray.backward y Nil
            Just gradient <- NDArray.grad x
            (,) <$> (Context.deviceId <=< NDArray.context) y <*> NDArray.toScalar gradient
        sequence waits `shouldReturn` [replicate 50 (n, 2 * fromIntegral n) | n <- [0 .. 7]]
    ),
    ( "each thread gets its own prediction from one module",
      do
        net <- Sym.var "data" Nil .* 2
        model <- newModule net (#label_names := Nothing .& Nil)
        Module.bind model [("data", [1, 1])] (#for_training := False .& Nil)
        Module.initParams model Nil
        waits <- forM [1 .. 4] $ \number -> spawn . replicateM 50 $ do
          x <- ND.full [1, 1] number Nil
          NDArray.toScalar =<< onlyArray =<< Module.predict model x Nil
        sequence waits `shouldReturn` map (replicate 50) [2, 4, 6, 8]
    ),
    ( "a callback runs in its caller's scope",
      do
        seen <- newIORef Nothing
        store <- KVStore.create Nil
        x <- ND.ones [1] Nil
        KVStore.init store 0 x
        KVStore.setUpdater store $ \_ _ _ ->
          writeIORef seen . Just =<< Context.deviceId =<< currentContext
        context <- cpu 3
        Context.asDefault context (KVStore.push store 0 x Nil)
        readIORef seen `shouldReturn` Just 3
    )
  ]
