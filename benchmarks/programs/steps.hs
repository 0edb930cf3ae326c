{-# LANGUAGE OverloadedLabels #-}

-- steps.hs add|mlp: prints a result, then times as many steps as each line of input asks.

import Control.Monad (foldM, forM_, replicateM_)
import GHC.Clock (getMonotonicTime)
import MXLoom
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.ND.Random as Draw
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Random as Random
import qualified MXLoom.Sym as Sym
import System.Environment (getArgs)
import System.IO (BufferMode (LineBuffering), hSetBuffering, stdout)

perceptron :: IO Module
perceptron = do
  input <- Sym.var "data" Nil
  scores <- foldM (\x units -> dense units x >>= relu) input [128, 64] >>= dense 10
  net <- Sym.softmaxOutput (#data := scores .& #name := "softmax" .& Nil)
  model <- newModule net Nil
  samples <- newDataDesc "data" [128, 784] Nil
  labels <- newDataDesc "softmax_label" [128] Nil
  Module.bind model [samples] (#label_shapes := [labels] .& Nil)
  xavier <- newXavier Nil
  Module.initParams model (#initializer := xavier .& Nil)
  Module.initOptimizer model (#optimizer_params := [("momentum", 0.9)] .& Nil)
  pure model
  where
    dense :: Int -> Symbol -> IO Symbol
    dense units x = Sym.fullyConnected (#data := x .& #num_hidden := units .& Nil)
    relu x = Sym.activation (#data := x .& #act_type := ActivationTypeRelu .& Nil)

main :: IO ()
main = do
  [work] <- getArgs
  Random.seed 1
  a <- ND.ones [10] Nil
  model <- perceptron
  samples <- Draw.normal (#shape := [128, 784] .& Nil)
  labels <- ND.zeros [128] Nil
  batch <- newDataBatch [samples] (#label := [labels] .& Nil)
  let add count = replicateM_ count ((a .+ a :: IO NDArray) >>= dispose) >> (a .+ a)
      train count = do
        replicateM_ count (Module.forwardBackward model batch >> Module.update model)
        head <$> Module.outputs model
      run = if work == "add" then add else train
  hSetBuffering stdout LineBuffering
  result <- run 3
  size <- ND.norm (#data := result .& Nil) >>= NDArray.toScalar
  print [size]
  counts <- map read . lines <$> getContents
  forM_ counts $ \count -> do
    start <- count `seq` getMonotonicTime
    _ <- run count
    end <- getMonotonicTime
    putStrLn ("[" ++ show ((end - start) / fromIntegral count) ++ ", null]")
