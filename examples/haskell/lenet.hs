{-# LANGUAGE OverloadedLabels #-}

-- Trains LeNet on Fashion-MNIST. Its head is a softmax that is written here, as a custom operator.
--
--   mxloom run lenet.hs [--data DIR] [--epochs N] [--batches N] [--gpu]
--
-- With --batches, training and validation each stop after so many batches of an epoch.

import Control.Monad (unless, (>=>))
import Data.List (isSuffixOf)
import MXLoom
import MXLoom.Custom (Gradient (..), Pair (..), Single (..))
import qualified MXLoom.Custom as Custom
import MXLoom.Expr (eval, oneHot, val)
import qualified MXLoom.Module as Module
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Name as Name
import qualified MXLoom.Op as Op
import MXLoom.Options
import qualified MXLoom.Random as Random
import qualified MXLoom.Sym as Sym
import System.Directory (doesFileExist)
import System.Environment (getArgs)
import System.Exit (die)
import Text.Read (readMaybe)

-- | A softmax whose gradient is that of the cross-entropy, summed over the batch.
softmaxLoss :: Custom.Operator Pair Single
softmaxLoss = plain {Custom.shapes = \(Pair shape _) -> (Pair shape (take 1 shape), Single shape)}
  where
    plain = Custom.operator (Pair "data" "label") (Single "output") forward (Loss backward)
    forward (Pair scores _) = Single <$> Op.softmax scores
    backward (Pair _ labels) (Single probabilities) = do
      [_, classes] <- NDArray.shape probabilities
      difference <- eval (val probabilities - oneHot classes (val labels))
      pure (Pair (Just difference) Nothing)

lenet :: IO Symbol
lenet = do
  loss <- Custom.register "softmax_loss" softmaxLoss
  Pair images labels <- traverse (`Sym.var` Nil) (Pair "data" "softmax_label")
  let stage filters = Op.convolution [5, 5] filters >=> Op.tanh >=> Op.pooling #max [2, 2] [2, 2]
  Name.prefixed "lenet_" $ do
    features <- stage 20 images >>= stage 50 >>= Op.flatten
    scores <- Op.fullyConnected 500 features >>= Op.tanh >>= Op.fullyConnected 10
    Single output <- Custom.apply loss (Pair scores labels)
    pure output

initialize :: InitFunction
initialize name array
  | "bias" `isSuffixOf` name = NDArray.assign array 0
  | otherwise = do
    shape <- NDArray.shape array
    NDArray.assign array =<< Random.normal (#scale := 0.1 .& #shape := shape .& Nil)

data Flags = Flags {folder :: FilePath, epochs :: Int, cutoff :: Maybe Int, device :: IO Context}

parse :: Flags -> [String] -> IO Flags
parse flags arguments = case arguments of
  [] -> pure flags
  "--data" : path : rest -> parse flags {folder = path} rest
  "--epochs" : text : rest | Just n <- readMaybe text -> parse flags {epochs = n} rest
  "--batches" : text : rest | Just n <- readMaybe text -> parse flags {cutoff = Just n} rest
  "--gpu" : rest -> parse flags {device = gpu 0} rest
  wrong : _ -> die (wrong ++ "?\nusage: lenet.hs [--data DIR] [--epochs N] [--batches N] [--gpu]")

batches :: Flags -> String -> Int -> IO DataIter
batches flags part size = do
  let images = folder flags ++ "/" ++ part ++ "-images-idx3-ubyte.gz"
      labels = folder flags ++ "/" ++ part ++ "-labels-idx1-ubyte.gz"
  present <- and <$> mapM doesFileExist [images, labels]
  unless present $ die (folder flags ++ " lacks the data. Install Debian's dataset-fashion-mnist.")
  whole <- newMNISTIter (#image := images .& #label := labels .& #batch_size := size .& Nil)
  maybe (pure (upcast whole)) (\count -> upcast <$> newResizeIter whole count Nil) (cutoff flags)

main :: IO ()
main = do
  flags <- parse (Flags "/usr/share/datasets/fashion-mnist" 3 Nothing (cpu 0)) =<< getArgs
  train <- batches flags "train" 128
  validation <- batches flags "t10k" 16
  Random.seed 1
  context <- device flags
  net <- lenet
  model <- newModule net (#context := context .& Nil)
  progress <- newSpeedometer 128 (#frequent := 100 .& Nil)
  -- The gradient is not divided by the batch size, so the rate is small.
  let sgd = sgdOptions {sgdLearningRate = Just 0.0002, sgdMomentum = 0.9, sgdRescaleGrad = Just 1}
  Module.fit model train $
    #eval_data := validation .& #eval_metric := ["ce", "acc"] .& #batch_end_callback := progress
      .& #initializer := initialize
      .& #optimizer := sgd
      .& #num_epoch := epochs flags
      .& Nil
