{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Gluon blocks that are written in Haskell.
module Blocks (tests) where

import Control.Exception (throwIO)
import Harness
import MXLoom
import qualified MXLoom.Autograd as Autograd
import qualified MXLoom.Block as Block
import qualified MXLoom.HybridBlock as HybridBlock
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.ParameterDict as ParameterDict
import qualified MXLoom.Sequential as Sequential
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol
import qualified MXLoom.SymbolBlock as SymbolBlock
import qualified MXLoom.Trainer as Trainer

-- | Its input plus a dense layer's output.
residual :: IO () -> IO Block
residual hook = do
  let forward :: Block -> NDArray -> IO NDArray
      forward self x = do
        hook
        [(_, dense)] <- Block.registeredChildren self
        Block.call dense x .+ x
      overrides = (Block.subclass "Residual") {Block.onForward = Just forward}
  block <- newBlock (#overrides := overrides .& Nil)
  dense <- Block.nameScope block (newDense 2 (#use_bias := False .& Nil))
  block <$ Block.registerChild block dense Nil

-- | Its input times a weight.
gain :: IO () -> IO HybridBlock
gain hook = do
  let forward _ x params = do
        hook
        Just weight <- pure (lookup "weight" params)
        Sym.broadcastMul (#lhs := x .& #rhs := weight .& Nil)
      overrides = (HybridBlock.subclass "Gain") {HybridBlock.onHybridForward = Just forward}
  block <- newHybridBlock (#overrides := overrides .& Nil)
  params <- HybridBlock.params block
  weight <- ParameterDict.get params "weight" (#shape := [1] .& Nil)
  HybridBlock.registerParameter block "weight" weight
  three <- newConstant 3 Nil
  block <$ HybridBlock.initialize block (#init := three .& Nil)

tests :: [Test]
tests =
  [ ( "a block with a deferred shape trains inside a sequence",
      do
        net <- newSequential Nil
        block <- residual (pure ())
        Sequential.add net [block]
        Sequential.initialize net (#init := "ones" .& Nil)
        params <- Sequential.collectParams net Nil
        [name] <- ParameterDict.keys params
        name `shouldContain` "residual"
        trainer <- newTrainer params "sgd" (#optimizer_params := [("learning_rate", 0.1)] .& Nil)
        x <- ND.array [[1, 2]] Nil
        y <- Autograd.record Nil (Sequential.call net x)
        pure y `shouldHold` [4, 5]
        NDArray.backward y Nil
        Trainer.step trainer 1 Nil
        Sequential.call net x `shouldHold` [3.5, 4.5]
    ),
    ( "a hybrid block runs, hybridizes and exports",
      withFolder $ \folder -> do
        block <- gain (pure ())
        x <- ND.array [1, 2] Nil
        HybridBlock.call block x `shouldHold` [3, 6]
        HybridBlock.hybridize block Nil
        HybridBlock.call block x `shouldHold` [3, 6]
        HybridBlock.export block (folder ++ "/gain") Nil
        copy <-
          SymbolBlock.imports (folder ++ "/gain-symbol.json") "data" $
            #param_file := folder ++ "/gain-0000.params" .& Nil
        SymbolBlock.call copy x `shouldHold` [3, 6]
    ),
    ( "a hybrid block branches on its input until it is hybridized",
      do
        let forward _ x _ = do
              total <- mapM (\array -> NDArray.toScalar =<< NDArray.sum array Nil) =<< Symbol.value x
              x .* maybe 0 signum (total :: Maybe Double)
            overrides = (HybridBlock.subclass "Flip") {HybridBlock.onHybridForward = Just forward}
        block <- newHybridBlock (#overrides := overrides .& Nil)
        (HybridBlock.call block =<< ND.array [1, 2] Nil) `shouldHold` [1, 2]
        (HybridBlock.call block =<< ND.array [1, -2] Nil) `shouldHold` [-1, 2]
        HybridBlock.hybridize block Nil
        (HybridBlock.call block =<< ND.array [1, 2] Nil) `shouldHold` [0, 0]
    ),
    ( "a block's exception comes out, and a missing override is an error",
      do
        x <- ND.ones [1, 2] Nil
        throwsBack $ \exception -> residual (throwIO exception) >>= (`Block.call` x)
        throwsBack $ \exception -> gain (throwIO exception) >>= (`Block.call` x)
        empty <- newBlock (#overrides := Block.subclass "Empty" .& Nil)
        failsWith @UnimplementedError "forward" (Block.call empty x)
    )
  ]
