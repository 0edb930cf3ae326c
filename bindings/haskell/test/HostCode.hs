{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Haskell code that the runtime calls. Each kind calls back in, and throws.
module HostCode (tests) where

import Control.Exception (throw, throwIO)
import Control.Monad (forM_)
import Data.IORef
import Harness
import MXLoom
import qualified MXLoom.Autograd as Autograd
import qualified MXLoom.BucketingModule as BucketingModule
import qualified MXLoom.CustomOp as CustomOp
import qualified MXLoom.CustomOpProp as CustomOpProp
import qualified MXLoom.DataBatch as DataBatch
import qualified MXLoom.DataIter as DataIter
import qualified MXLoom.EvalMetric as EvalMetric
import qualified MXLoom.Initializer as Initializer
import qualified MXLoom.KVStore as KVStore
import qualified MXLoom.LRScheduler as LRScheduler
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Operator as Operator
import qualified MXLoom.Optimizer as Optimizer
import qualified MXLoom.Parameter as Parameter
import qualified MXLoom.Sym as Sym

-- | Runs host code twice: its hook does nothing, and then it throws.
withHook :: String -> (IO () -> IO ()) -> Test
withHook name test = (name, test (pure ()) >> throwsBack (test . throwIO))

-- | The weight, which starts at 1, after two pushes of the gradient 2.
twoUpdates :: Optimizer -> IO NDArray
twoUpdates optimizer = do
  store <- KVStore.create Nil
  weight <- ND.ones [1] Nil
  gradient <- weight .* 2
  KVStore.init store 0 weight
  KVStore.setOptimizer store optimizer
  KVStore.push store 0 gradient Nil >> KVStore.push store 0 gradient Nil
  weight <$ KVStore.pull store 0 weight Nil

scaling :: IO () -> CustomOpFactory
scaling hook settings = do
  Just factor <- pure (read @Double <$> lookup "factor" settings)
  let scale self [request] [source] [target] = do
        hook
        elements <- NDArray.toList source
        CustomOp.assign self target request (map (* factor) elements)
      scale _ _ _ _ = fail "it has one input and one output"
      computation =
        (CustomOp.subclass "Scale")
          { CustomOp.onForward = Just $ \self _ req ins outs _ -> scale self req ins outs,
            CustomOp.onBackward = Just $ \self req heads _ _ grads _ -> scale self req heads grads
          }
      create _ _ _ _ = newCustomOp (#overrides := computation .& Nil)
      description = (CustomOpProp.subclass "Scale") {CustomOpProp.onCreateOperator = Just create}
  newCustomOpProp (#overrides := description .& Nil)

tests :: [Test]
tests =
  [ withHook "two chained custom operators read their inputs" $ \hook -> do
      Operator.register "scale" (scaling hook)
      let scaled factor x =
            onlyArray
              =<< ND.custom "scale" (#inputs := [x] .& #settings := [("factor", factor)] .& Nil)
      x <- ND.array [1, 2] Nil
      NDArray.attachGrad x Nil
      y <- Autograd.record Nil (scaled 2 x >>= scaled 3)
      NDArray.backward y Nil
      pure y `shouldHold` [6, 12]
      Just gradient <- NDArray.grad x
      pure gradient `shouldHold` [6, 6],
    withHook "an optimizer keeps its state" $ \hook -> do
      let summing =
            (Optimizer.subclass "Summing")
              { Optimizer.onCreateState = Just $ \_ _ weight ->
                  Just . OptimizerStateNDArray <$> NDArray.zerosLike weight Nil,
                Optimizer.onUpdate = Just $ \self index weight gradient state -> do
                  hook
                  Just (OptimizerStateNDArray total) <- pure state
                  rate <- Optimizer.getLr self index
                  total += gradient
                  weight -= total .* rate
              }
      optimizer <- newOptimizer (#learning_rate := 0.5 .& #overrides := summing .& Nil)
      twoUpdates optimizer `shouldHold` [-2],
    withHook "a scheduler sets the rate" $ \hook -> do
      let rate self count = hook >> (/ fromIntegral (max 1 count)) <$> LRScheduler.baseLr self
          harmonic = (LRScheduler.subclass "Harmonic") {LRScheduler.onRate = Just rate}
      scheduler <- newLRScheduler (#overrides := harmonic .& Nil)
      sgd <- newSGD (#learning_rate := 1 .& #lr_scheduler := scheduler .& Nil)
      twoUpdates (upcast sgd) `shouldHold` [-2],
    withHook "an initializer fills weights, as a subclass or as a function" $ \hook -> do
      let fill name array = hook >> NDArray.assign array (length (name :: String))
          lengths = (Initializer.subclass "Lengths") {Initializer.onInitWeight = Just (const fill)}
      initializer <- newInitializer (#overrides := lengths .& Nil)
      forM_ [InitializerLikeInitializer initializer, InitializerLikeInitFunction fill] $ \how -> do
        weight <- newParameter "a_weight" (#shape := [2] .& Nil)
        Parameter.initialize weight (#default_init := how .& Nil)
        Parameter.data_ weight Nil `shouldHold` [8, 8],
    withHook "a metric scores a module" $ \hook -> do
      let update self _ predictions = forM_ predictions $ \prediction -> do
            hook
            total <- NDArray.toScalar =<< NDArray.sum prediction Nil
            EvalMetric.setSumMetric self . (+ total) =<< EvalMetric.sumMetric self
            EvalMetric.setNumInst self . (+ 1) =<< EvalMetric.numInst self
          totals = (EvalMetric.subclass "Totals") {EvalMetric.onUpdate = Just update}
      metric <- newEvalMetric "total" (#overrides := totals .& Nil)
      samples <- ND.array [[1], [2], [3], [4]] Nil
      batches <- newNDArrayIter samples (#batch_size := 2 .& Nil)
      model <- doubling
      Module.score model batches metric Nil `shouldReturn` [NamedValue "total" 10],
    withHook "an iterator feeds a module" $ \hook -> do
      position <- newIORef (0 :: Int)
      let next _ = do
            hook
            count <- atomicModifyIORef' position (\n -> (n + 1, n + 1))
            samples <- ND.full [2, 1] count Nil
            if count > 2 then pure Nothing else Just <$> newDataBatch [samples] (#pad := 0 .& Nil)
          counting =
            (DataIter.subclass "Counting")
              { DataIter.onNext = Just next,
                DataIter.onReset = Just $ \_ -> writeIORef position 0,
                DataIter.onProvideData = Just $ \_ ->
                  pure [InputDescNamedShape (NamedShape "data" [2, 1])]
              }
      batches <- newDataIter (#batch_size := 2 .& #overrides := counting .& Nil)
      model <- doubling
      (onlyArray =<< Module.predict model batches Nil) `shouldHold` [2, 2, 4, 4]
      DataIter.foldBatches batches 0 (\count _ -> pure (count + 1)) `shouldReturn` (2 :: Int)
      DataIter.forBatches_ batches $ \batch -> DataBatch.pad batch `shouldReturn` Just 0
      readIORef position `shouldReturn` 3,
    withHook "a bucket generator makes each graph" $ \hook -> do
      let graph key = do
            KeyInt width <- key <$ hook
            net <- Sym.var "data" Nil .* width
            pure (BucketGraph net ["data"] Nothing)
      model <- newBucketingModule graph 3 Nil
      BucketingModule.bind model [("data", [1, 3])] (#for_training := False .& Nil)
      BucketingModule.initParams model Nil
      ones <- ND.ones [1, 2] Nil
      batch <- newDataBatch [ones] (#bucket_key := 2 .& #provide_data := [("data", [1, 2])] .& Nil)
      BucketingModule.forward model batch Nil
      (onlyArray =<< BucketingModule.getOutputs model Nil) `shouldHold` [2, 2],
    ( "an exception hidden in a callback's lazy result comes out too",
      throwsBack $ \exception -> do
        let rate _ _ = pure (throw exception)
            lazy = (LRScheduler.subclass "Lazy") {LRScheduler.onRate = Just rate}
        scheduler <- newLRScheduler (#overrides := lazy .& Nil)
        LRScheduler.rate scheduler 1
    ),
    ( "the library's own error keeps its type through a callback",
      do
        weight <- newParameter "weight" (#shape := [1] .& Nil)
        let load _ _ = () <$ ND.load "no-such-file"
        failsWith @FileError "no-such-file" (Parameter.initialize weight (#init := load .& Nil))
    )
  ]

-- | A module that doubles batches of two numbers.
doubling :: IO Module
doubling = do
  net <- Sym.var "data" Nil .* 2
  model <- newModule net (#label_names := Nothing .& Nil)
  Module.bind model [("data", [2, 1])] (#for_training := False .& Nil)
  model <$ Module.initParams model Nil
