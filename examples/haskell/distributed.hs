{-# LANGUAGE OverloadedLabels #-}

-- One rank of a job that trains a perceptron. The other languages' examples can join it.
--
--   mxloom launch -n 4 distributed.hs -- DATA.csv LABELS.csv PREFIX
--
-- A sample has four numbers and one of three classes. Rank N saves as PREFIX-rankN.

import MXLoom
import qualified MXLoom.KVStore as KVStore
import qualified MXLoom.Module as Module
import qualified MXLoom.Random as Random
import qualified MXLoom.Sym as Sym
import System.Environment (getArgs)

perceptron :: IO Symbol
perceptron = do
  input <- Sym.var "data" Nil
  hidden <- Sym.fullyConnected (#data := input .& #num_hidden := 8 .& #name := "hidden" .& Nil)
  active <- Sym.tanh (#data := hidden .& Nil)
  scores <- Sym.fullyConnected (#data := active .& #num_hidden := 3 .& #name := "scores" .& Nil)
  Sym.softmaxOutput (#data := scores .& #name := "softmax" .& Nil)

main :: IO ()
main = do
  [samples, labels, prefix] <- getArgs
  store <- KVStore.create (#name := "dist_sync" .& Nil)
  rank <- KVStore.rank store
  workers <- KVStore.numWorkers store
  batches <-
    newCSVIter samples [4] 4 $
      #label_csv := labels .& #num_parts := workers .& #part_index := rank .& Nil
  net <- perceptron
  model <- newModule net Nil
  xavier <- newXavier Nil
  Random.seed rank
  Module.fit model batches $
    #kvstore := store
      .& #optimizer_params := [("learning_rate", 0.25), ("momentum", 0.5)]
      .& #initializer := xavier
      .& #num_epoch := 5
      .& Nil
  Module.saveCheckpoint model (prefix ++ "-rank" ++ show rank) 5 Nil
