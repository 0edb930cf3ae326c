{-# LANGUAGE OverloadedLabels #-}

-- Trains LeNet on Fashion-MNIST. Its head is a softmax that is written here, as a custom operator.
--
--   mxloom run lenet.hs [--data DIR] [--epochs N] [--batches N] [--gpu]
--
-- With --batches, training and validation each stop after so many batches of an epoch.

import Control.Monad (forM_, unless, when)
import Data.List (isSuffixOf)
import MXLoom
import qualified MXLoom.CustomOp as CustomOp
import qualified MXLoom.CustomOpProp as CustomOpProp
import qualified MXLoom.DataBatch as DataBatch
import qualified MXLoom.DataIter as DataIter
import qualified MXLoom.EvalMetric as EvalMetric
import qualified MXLoom.Metric as Metric
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Name as Name
import qualified MXLoom.Operator as Operator
import qualified MXLoom.Random as Random
import qualified MXLoom.Sym as Sym
import System.Directory (doesFileExist)
import System.Environment (getArgs)
import System.Exit (die)
import System.IO (BufferMode (LineBuffering), hSetBuffering, stdout)
import Text.Printf (printf)
import Text.Read (readMaybe)

-- | A softmax whose gradient is that of the cross-entropy, summed over the batch.
softmaxLoss :: IO CustomOpProp
softmaxLoss = newCustomOpProp (#need_top_grad := False .& #overrides := description .& Nil)
  where
    description =
      (CustomOpProp.subclass "SoftmaxLoss")
        { CustomOpProp.onListArguments = Just $ \_ -> pure ["data", "label"],
          CustomOpProp.onListOutputs = Just $ \_ -> pure ["output"],
          CustomOpProp.onListAuxiliaryStates = Just $ \_ -> pure [],
          CustomOpProp.onInferShape = Just $ \_ shapes -> do
            scores : _ <- pure shapes
            pure (InferredShapes (Just [scores, take 1 scores]) (Just [scores]) (Just [])),
          CustomOpProp.onDeclareBackwardDependency = Just $ \_ _ inputs outputs ->
            pure (drop 1 inputs ++ outputs),
          CustomOpProp.onCreateOperator = Just $ \_ _ _ _ ->
            newCustomOp (#overrides := computation .& Nil)
        }
    computation =
      (CustomOp.subclass "SoftmaxLoss")
        { CustomOp.onForward = Just $ \self _ requests inputs outputs _ -> do
            (request : _, scores : _, [output]) <- pure (requests, inputs, outputs)
            probabilities <- ND.softmax (#data := scores .& #axis := 1 .& Nil)
            CustomOp.assign self output request probabilities,
          CustomOp.onBackward = Just $ \self requests _ inputs outputs gradients _ -> do
            (request : _, [_, label], [probabilities]) <- pure (requests, inputs, outputs)
            [_, classes] <- NDArray.shape probabilities
            truth <- ND.oneHot (#indices := label .& #depth := classes .& Nil)
            difference <- ND.elemwiseSub (#lhs := probabilities .& #rhs := truth .& Nil)
            forM_ (take 1 gradients) $ \gradient -> CustomOp.assign self gradient request difference
        }

lenet :: IO Symbol
lenet = do
  images <- Sym.var "data" Nil
  labels <- Sym.var "softmax_label" Nil
  Name.prefixed "lenet_" $ do
    features <- stage 20 images >>= stage 50 >>= \x -> Sym.flatten (#data := x .& Nil)
    scores <- dense 500 features >>= activate >>= dense 10
    Sym.custom "softmax_loss" (#inputs := [scores, labels] .& #name := "softmax" .& Nil)

-- | A convolution with so many filters, tanh and pooling.
stage :: Int -> Symbol -> IO Symbol
stage filters x = do
  convolved <- Sym.convolution (#data := x .& #kernel := [5, 5] .& #num_filter := filters .& Nil)
  y <- activate convolved
  Sym.pooling (#data := y .& #pool_type := #max .& #kernel := [2, 2] .& #stride := [2, 2] .& Nil)

dense :: Int -> Symbol -> IO Symbol
dense units x = Sym.fullyConnected (#data := x .& #num_hidden := units .& Nil)

activate :: Symbol -> IO Symbol
activate x = Sym.activation (#data := x .& #act_type := #tanh .& Nil)

initialValues :: String -> Shape -> IO NDArray
initialValues name shape
  | "bias" `isSuffixOf` name = ND.zeros shape Nil
  | otherwise = Random.normal (#scale := 0.1 .& #shape := shape .& Nil)

initialize :: InitFunction
initialize name array = NDArray.shape array >>= initialValues name >>= NDArray.assign array

trainEpoch :: Module -> MNISTIter -> Maybe Int -> Int -> IO ()
trainEpoch model train limit epoch = do
  metric <- Metric.create ["ce", "acc"] Nil
  let report count = do
        [NamedValue _ loss, NamedValue _ accuracy] <- EvalMetric.getNameValue metric
        printf "epoch %d batch %d cross-entropy %.4f accuracy %.4f\n" epoch count loss accuracy
      loop count = do
        next <- if Just count == limit then pure Nothing else DataIter.next train
        case next of
          Nothing -> report count
          Just batch -> do
            when (count > 0 && count `mod` 100 == 0) (report count)
            Module.forwardBackward model batch
            Module.update model
            labels <- DataBatch.label batch
            Module.updateMetric model metric (#labels := labels .& Nil)
            loop (count + 1)
  DataIter.reset train
  loop 0

batches :: FilePath -> String -> Int -> IO MNISTIter
batches path part size = do
  let images = path ++ "/" ++ part ++ "-images-idx3-ubyte.gz"
      labels = path ++ "/" ++ part ++ "-labels-idx1-ubyte.gz"
  present <- and <$> mapM doesFileExist [images, labels]
  unless present . die $
    "Fashion-MNIST is not in " ++ path ++ ". Install Debian's dataset-fashion-mnist, or put the "
      ++ "four .gz files of github.com/zalandoresearch/fashion-mnist in DIR and pass --data DIR."
  newMNISTIter (#image := images .& #label := labels .& #batch_size := size .& Nil)

data Options = Options {folder :: FilePath, epochs :: Int, cutoff :: Maybe Int, onGpu :: Bool}

parse :: Options -> [String] -> IO Options
parse options arguments = case arguments of
  [] -> pure options
  "--data" : path : rest -> parse options {folder = path} rest
  "--epochs" : text : rest | Just n <- readMaybe text -> parse options {epochs = n} rest
  "--batches" : text : rest | Just n <- readMaybe text -> parse options {cutoff = Just n} rest
  "--gpu" : rest -> parse options {onGpu = True} rest
  _ ->
    die $
      "cannot understand " ++ unwords (take 2 arguments)
        ++ "\nusage: lenet.hs [--data DIR] [--epochs N] [--batches N] [--gpu]"

main :: IO ()
main = do
  hSetBuffering stdout LineBuffering
  options <- parse (Options "/usr/share/datasets/fashion-mnist" 3 Nothing False) =<< getArgs
  train <- batches (folder options) "train" 128
  validation <- batches (folder options) "t10k" 16
  Random.seed 1
  Operator.register "softmax_loss" (const softmaxLoss)

  context <- if onGpu options then gpu 0 else cpu 0
  net <- lenet
  model <- newModule net (#context := context .& Nil)
  inputs <- DataIter.provideData train
  labels <- DataIter.provideLabel train
  Module.bind model inputs (#label_shapes := labels .& Nil)
  Module.initParams model (#initializer := initialize .& Nil)
  -- The gradient is not divided by the batch size, so the rate is small.
  Module.initOptimizer model $
    #optimizer := "sgd"
      .& #optimizer_params := [("learning_rate", 0.0002), ("momentum", 0.9), ("rescale_grad", 1)]
      .& Nil

  forM_ [1 .. epochs options] $ \epoch -> do
    trainEpoch model train (cutoff options) epoch
    [NamedValue _ accuracy] <-
      Module.score model validation "acc" (#num_batch := cutoff options .& Nil)
    printf "epoch %d validation accuracy %.4f\n" epoch accuracy
