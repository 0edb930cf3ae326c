{-# LANGUAGE OverloadedLabels #-}

-- host.hs SCENARIO COUNT: what test_hosts.py asks of each language, which says what it means.

import Control.Concurrent
import Control.Exception
import Control.Monad
import MXLoom
import qualified MXLoom.Autograd as Autograd
import qualified MXLoom.Base as Base
import qualified MXLoom.Executor as Executor
import qualified MXLoom.KVStore as KVStore
import qualified MXLoom.LRScheduler as LRScheduler
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Parameter as Parameter
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol
import qualified MXLoom.Trainer as Trainer
import System.Environment (getArgs)
import System.Exit (ExitCode (..), exitWith)
import System.IO
import System.Mem (performMajorGC)
import System.Posix.Signals (Handler (Catch), installHandler, sigINT)

workers :: Int
workers = 8

report :: Show a => String -> [a] -> IO ()
report name values = putStrLn (unwords (name : map show values))

learner :: Double -> IO (IO NDArray)
learner start = do
  weight <- newParameter "weight" (#shape := [32, 32] .& Nil)
  constant <- newConstant start Nil
  Parameter.initialize weight (#init := constant .& Nil)
  held <- ND.full [1] 0.01 Nil
  let steady = (LRScheduler.subclass "Steady") {LRScheduler.onRate = Just (\_ _ -> NDArray.toScalar held)}
  scheduler <- newLRScheduler (#overrides := steady .& Nil)
  adam <- newAdam (#lr_scheduler := scheduler .& Nil)
  trainer <- newTrainer [weight] adam Nil
  pure $ do
    w <- Parameter.data_ weight Nil
    loss <- Autograd.record Nil $ do
      squared <- ND.dot (#lhs := w .& #rhs := w .& Nil)
      True <- Autograd.isRecording
      ND.tanh (#data := squared .& Nil)
    False <- Autograd.isRecording
    NDArray.backward loss Nil
    w <$ Trainer.step trainer 1 Nil

newStore :: (NDArray -> NDArray -> IO ()) -> IO KVStore
newStore updater = do
  store <- KVStore.create Nil
  KVStore.init store 0 =<< ND.zeros [1] Nil
  store <$ KVStore.setUpdater store (\_ pushed stored -> updater pushed stored)

push :: KVStore -> IO ()
push store = ND.ones [1] Nil >>= \one -> KVStore.push store 0 one Nil

useCallbacks :: IO ()
useCallbacks = do
  held <- ND.ones [1000] Nil
  push =<< newStore (\_ _ -> void (NDArray.size held))
  void (join (learner 1))

reportHandles :: IO ()
reportHandles = do
  replicateM_ 4 (performMajorGC >> performMajorGC >> Base.liveHandles)
  report "handles" . pure =<< Base.liveHandles

steps :: Int -> IO ()
steps count = do
  reportHandles
  step <- learner 0.01
  forM_ [1 .. count] $ \number -> do
    _ <- step
    when (number `mod` 20 == 0) useCallbacks
    when (number `mod` (count `div` 10) == 0) $
      putStrLn . ("pages " ++) . (!! 1) . words =<< withFile "/proc/self/statm" ReadMode hGetLine
  reportHandles

work :: Int -> Int -> IO Double
work count number = do
  step <- learner (fromIntegral number / 100)
  x <- Sym.var "x" Nil
  graph <- Sym.dot (#lhs := x .& #rhs := x .& Nil)
  context <- cpu 0
  fmap sum . replicateM count $ do
    w <- step
    executor <- Symbol.bind graph context [w] Nil
    [output] <- Executor.forward executor Nil
    NDArray.toScalar =<< NDArray.sum output Nil

together :: (Int -> IO a) -> IO [a]
together action = do
  outcomes <- forM [1 .. workers] $ \number -> do
    done <- newEmptyMVar
    done <$ forkFinally (action number) (putMVar done)
  mapM (takeMVar >=> either throwIO pure) outcomes

addSlowly :: NDArray -> NDArray -> IO ()
addSlowly pushed stored = do
  total <- stored .+ pushed
  yield
  NDArray.assign stored (total :: NDArray)

threads :: Int -> IO ()
threads count = do
  report "together" =<< together (work count)
  report "alone" =<< mapM (work count) [1 .. workers]
  stores <- replicateM 2 (newStore addSlowly)
  KVStore.setOptimizer (last stores) =<< newSGD (#learning_rate := 1 .& #rescale_grad := (-1) .& Nil)
  forM_ stores $ \store -> do
    _ <- together (\_ -> replicateM_ count (push store))
    total <- ND.zeros [1] Nil
    KVStore.pull store 0 total Nil
    report "pushed" . pure =<< NDArray.toScalar total

samples :: Int -> IO NDArrayIter
samples count = do
  x <- ND.ones [count, 1] Nil
  y <- ND.ones [count] Nil
  newNDArrayIter x (#label := y .& Nil)

interrupt :: Int -> IO ()
interrupt count = do
  input <- Sym.var "data" Nil
  dense <- Sym.fullyConnected (#data := input .& #num_hidden := 2 .& Nil)
  net <- Sym.softmaxOutput (#data := dense .& #name := "softmax" .& Nil)
  model <- newModule net Nil
  [short, long] <- mapM samples [9, 4000000]
  let fit batches = Module.fit model (batches :: NDArrayIter) (#num_epoch := 1 .& Nil)
      score batches = Module.score model (batches :: NDArrayIter) "acc" Nil
      caught = handleJust (guard . (== UserInterrupt)) (\_ -> putStrLn "interrupted")
  fit short
  -- GHC's own handler serves only the first Ctrl-C.
  self <- myThreadId
  when (count > 1) . void $ installHandler sigINT (Catch (throwTo self UserInterrupt)) Nothing
  forM_ [0 .. count - 1] $ \number -> (if count > 1 then caught else id) $ do
    putStrLn "ready"
    if odd number then void (score long) else fit long
  [NamedValue _ accuracy] <- score short
  report "accuracy" [accuracy]

compute :: IO ()
compute = forM_ [DTypeFloat32, DTypeFloat64] $ \dtype -> do
  x <- ND.ones [300, 300] (#dtype := dtype .& Nil)
  ND.dot (#lhs := x .& #rhs := x .& Nil)

leave :: Int -> IO ()
leave busy = do
  started <- newQSem 0
  replicateM_ busy . forkIO $ do
    store <- newStore (\_ _ -> compute)
    forever (push store >> signalQSem started)
  replicateM_ (3 * busy) (waitQSem started)
  void (join (learner 1))

leaveFromCallback :: Int -> IO ()
leaveFromCallback status = do
  leave 0
  push =<< newStore (\_ _ -> push =<< newStore (\_ _ -> exitWith (ExitFailure status)))

recurse :: Int -> IO ()
recurse _ = do
  store <- newStore (\_ _ -> pure ())
  KVStore.setUpdater store (\_ _ _ -> push store)
  push store `catch` \thrown -> putStrLn ("refused " ++ head (lines (errorMessage (thrown :: MXNetError))))
  ones <- ND.ones [3] Nil
  report "sum" . pure =<< NDArray.toScalar =<< NDArray.sum ones Nil

main :: IO ()
main = do
  hSetBuffering stdout LineBuffering
  setLogHandler (Just (\_ _ -> pure ()))
  [name, count] <- getArgs
  Just scenario <-
    pure . lookup name $
      [ ("steps", steps),
        ("threads", threads),
        ("interrupt", interrupt),
        ("leave", leave),
        ("leave_from_callback", leaveFromCallback),
        ("recurse", recurse)
      ]
  scenario (read count)
