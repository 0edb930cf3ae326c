{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Training cases that MXNet gets wrong, or that its users did.
module Training (tests) where

import Control.Exception (try)
import Control.Monad (forM_, replicateM_)
import qualified Data.ByteString as Bytes
import Data.Int (Int64)
import Harness
import MXLoom
import qualified MXLoom.Autograd as Autograd
import qualified MXLoom.BucketingModule as BucketingModule
import qualified MXLoom.KVStore as KVStore
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.ND.Sparse as Sparse
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Optimizer as Optimizer
import qualified MXLoom.Parameter as Parameter
import qualified MXLoom.RowSparseNDArray as RowSparseNDArray
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol
import qualified MXLoom.Trainer as Trainer

-- | One weight, the loss w² split evenly over the contexts, and Adam at rate 0.1.
data Toy = Toy Parameter Trainer

toy :: [Int] -> Double -> IO Toy
toy devices start = do
  contexts <- mapM cpu devices
  weight <- newParameter "weight" (#shape := [1] .& Nil)
  constant <- newConstant start Nil
  Parameter.initialize weight (#init := constant .& #ctx := contexts .& Nil)
  Toy weight <$> newTrainer [weight] "adam" (#optimizer_params := [("learning_rate", 0.1)] .& Nil)

steps :: Int -> Toy -> IO ()
steps count (Toy weight trainer) = replicateM_ count $ do
  copies <- Parameter.listData weight
  losses <- Autograd.record Nil (mapM (\w -> w .* w ./ length copies) copies)
  Autograd.backward losses Nil
  Trainer.step trainer 1 Nil

shouldHaveTakenSixSteps :: Toy -> IO ()
shouldHaveTakenSixSteps (Toy weight trainer) = do
  mapM_ ((`shouldHold` [0.414233]) . pure) =<< Parameter.listData weight
  (Optimizer.numUpdate =<< Trainer.optimizer trainer) `shouldReturn` 6

dense :: String -> Symbol -> IO Symbol
dense name x =
  Sym.fullyConnected (#data := x .& #num_hidden := 1 .& #no_bias := True .& #name := name .& Nil)

tests :: [Test]
tests =
  [ ( "the toy ends alike on one context and on two",
      forM_ [[0], [0, 1]] $ \devices -> do
        run <- toy devices 1
        steps 6 run
        shouldHaveTakenSixSteps run
    ),
    ( "the toy resumes on other contexts",
      forM_ [([1], [0]), ([0], [0, 1])] $ \(before, after) -> withFolder $ \folder -> do
        first@(Toy weight trainer) <- toy before 1
        steps 3 first
        Trainer.saveStates trainer (folder ++ "/toy.states")
        second@(Toy _ resumed) <- toy after =<< NDArray.toScalar =<< Parameter.data_ weight Nil
        Trainer.loadStates resumed (folder ++ "/toy.states")
        steps 3 second
        shouldHaveTakenSixSteps second
    ),
    ( "parameters that are set after the optimizer survive an update",
      do
        net <- dense "fc" =<< Sym.var "data" Nil
        contexts <- mapM cpu [0, 1]
        model <- newModule net (#label_names := Nothing .& #context := contexts .& Nil)
        Module.bind model [("data", [2, 1])] Nil
        Module.initParams model (#initializer := "ones" .& Nil)
        Module.initOptimizer model (#optimizer_params := [("learning_rate", 0)] .& Nil)
        five <- ND.full [1, 1] 5 Nil
        Module.setParams model (#arg_params := [("fc_weight", five)] .& Nil)
        ones <- ND.ones [2, 1] Nil
        batch <- newDataBatch [ones] Nil
        Module.forward model batch Nil
        Module.backward model (#out_grads := ones .& Nil)
        Module.update model
        ModelParams [(_, weight)] _ <- Module.getParams model
        pure weight `shouldHold` [5]
    ),
    ( "a weight that the default bucket lacks works or is named",
      do
        let graph key = do
              shared <- dense "shared" =<< Sym.var "data" Nil
              net <- if key == KeyInt 1 then pure shared else dense "extra" shared
              pure (BucketGraph net ["data"] Nothing)
        model <- newBucketingModule graph 1 Nil
        BucketingModule.bind model [("data", [1, 1])] Nil
        BucketingModule.initParams model (#initializer := "ones" .& Nil)
        ones <- ND.ones [1, 1] Nil
        batch <-
          newDataBatch [ones] (#bucket_key := 2 .& #provide_data := [("data", [1, 1])] .& Nil)
        outcome <- try @MXNetError (BucketingModule.forward model batch Nil)
        case outcome of
          Left thrown -> errorMessage thrown `shouldContain` "extra_weight"
          Right () -> (onlyArray =<< BucketingModule.getOutputs model Nil) `shouldHold` [1]
    ),
    ( "row 16,777,217 is pulled exactly, and float32 ids warn",
      do
        let row = 16777217 :: Int64
            shape = [16777220, 1]
        ids <- NDArray.fromList [2] [row - 1, row]
        table <- Sparse.fromRows [[1], [2]] ids (#shape := shape .& #dtype := #float32 .& Nil)
        store <- KVStore.create Nil
        KVStore.init store "table" table
        Just out <- downcast @RowSparseNDArray <$> Sparse.zeros #row_sparse shape Nil
        wanted <- NDArray.fromList [1] [row]
        warningsOf (KVStore.rowSparsePull store "table" out wanted Nil) `shouldReturn` []
        (NDArray.toList =<< RowSparseNDArray.indices out) `shouldReturn` [row]
        RowSparseNDArray.data_ out `shouldHold` [2]
        rounded <- NDArray.astype wanted #float32 Nil
        warnings <- warningsOf (KVStore.rowSparsePull store "table" out rounded Nil)
        concat warnings `shouldContain` "float32"
    ),
    ( "a graph and its weights load from memory",
      withFolder $ \folder -> do
        json <- Symbol.tojson =<< dense "fc" =<< Sym.var "data" Nil
        weight <- ND.array [[2, 3]] Nil
        ND.save (folder ++ "/fc.params") [("fc_weight", weight)]
        bytes <- Bytes.readFile (folder ++ "/fc.params")
        net <- Sym.loadJson json
        weights <- namedArrays =<< ND.loadFrombuffer bytes
        x <- ND.array [[1, 10]] Nil
        [output] <- Symbol.eval net (#inputs := ("data", x) : weights .& Nil)
        pure output `shouldHold` [32]
    )
  ]
