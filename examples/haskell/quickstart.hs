{-# LANGUAGE OverloadedLabels #-}

import MXLoom
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.Sym as Sym
import Text.Printf (printf)

main :: IO ()
main = do
  x <- ND.array [[0, 0], [0, 1], [1, 0], [1, 1]] Nil
  y <- ND.array [0, 1, 1, 1] Nil
  batches <- newNDArrayIter x (#label := y .& #batch_size := 4 .& Nil)
  input <- Sym.var "data" Nil
  dense <- Sym.fullyConnected (#data := input .& #num_hidden := 2 .& Nil)
  net <- Sym.softmaxOutput (#data := dense .& #name := "softmax" .& Nil)
  model <- newModule net Nil
  Module.fit model batches (#optimizer_params := [("learning_rate", 1)] .& #num_epoch := 50 .& Nil)
  [NamedValue _ accuracy] <- Module.score model batches "acc" Nil
  printf "accuracy %.2f\n" accuracy
