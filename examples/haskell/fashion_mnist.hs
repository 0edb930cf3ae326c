{-# LANGUAGE OverloadedLabels #-}

-- Trains a multilayer perceptron on Fashion-MNIST and saves it, or scores a saved one.
--
--   mxloom run fashion_mnist.hs [--data DIR] [--epochs N] [--save PREFIX | --score PREFIX]
--
-- A checkpoint is PREFIX-symbol.json and PREFIX-0000.params.

import Control.Monad (unless)
import MXLoom
import qualified MXLoom.DataIter as DataIter
import qualified MXLoom.Module as Module
import qualified MXLoom.Random as Random
import qualified MXLoom.Sym as Sym
import System.Directory (doesFileExist)
import System.Environment (getArgs)
import System.Exit (die)
import Text.Printf (printf)
import Text.Read (readMaybe)

data Options = Options
  {folder :: FilePath, epochs :: Int, save :: FilePath, score :: Maybe FilePath}

parse :: Options -> [String] -> IO Options
parse options arguments = case arguments of
  [] -> pure options
  "--data" : path : rest -> parse options {folder = path} rest
  "--epochs" : text : rest | Just count <- readMaybe text -> parse options {epochs = count} rest
  "--save" : prefix : rest -> parse options {save = prefix} rest
  "--score" : prefix : rest -> parse options {score = Just prefix} rest
  _ ->
    die $
      "cannot understand " ++ unwords (take 2 arguments)
        ++ "\nusage: fashion_mnist.hs [--data DIR] [--epochs N] [--save PREFIX | --score PREFIX]"

batches :: FilePath -> String -> Bool -> IO MNISTIter
batches path part shuffle = do
  let images = path ++ "/" ++ part ++ "-images-idx3-ubyte.gz"
      labels = path ++ "/" ++ part ++ "-labels-idx1-ubyte.gz"
  present <- and <$> mapM doesFileExist [images, labels]
  unless present . die $
    "Fashion-MNIST is not in " ++ path ++ ". Install Debian's dataset-fashion-mnist, or put the "
      ++ "four .gz files of github.com/zalandoresearch/fashion-mnist in DIR and pass --data DIR."
  newMNISTIter $
    #image := images .& #label := labels .& #batch_size := 100 .& #shuffle := shuffle
      .& #flat := True
      .& Nil

perceptron :: IO Symbol
perceptron =
  Sym.var "data" Nil >>= dense "fc1" 128 >>= relu >>= dense "fc2" 64 >>= relu >>= dense "fc3" 10
    >>= \scores -> Sym.softmaxOutput (#data := scores .& #name := "softmax" .& Nil)
  where
    dense :: String -> Int -> Symbol -> IO Symbol
    dense name units x =
      Sym.fullyConnected (#data := x .& #num_hidden := units .& #name := name .& Nil)
    relu x = Sym.relu (#data := x .& Nil)

trained :: Options -> IO Module
trained options = do
  Random.seed 1
  net <- perceptron
  model <- newModule net Nil
  train <- batches (folder options) "train" True
  xavier <- newXavier Nil
  Module.fit model train $
    #optimizer := "adam"
      .& #optimizer_params := [("learning_rate", 0.001)]
      .& #initializer := xavier
      .& #num_epoch := epochs options
      .& Nil
  Module.saveCheckpoint model (save options) 0 Nil
  pure model

loaded :: MNISTIter -> FilePath -> IO Module
loaded test prefix = do
  model <- Module.load prefix 0 Nil
  inputs <- DataIter.provideData test
  labels <- DataIter.provideLabel test
  Module.bind model inputs (#label_shapes := labels .& #for_training := False .& Nil)
  pure model

main :: IO ()
main = do
  options <- parse (Options "/usr/share/datasets/fashion-mnist" 5 "fashion-mlp" Nothing) =<< getArgs
  test <- batches (folder options) "t10k" False
  model <- maybe (trained options) (loaded test) (score options)
  [NamedValue _ accuracy] <- Module.score model test "acc" Nil
  printf "test accuracy %.4f\n" accuracy
