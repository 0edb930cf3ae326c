{-# LANGUAGE AllowAmbiguousTypes #-}
{-# LANGUAGE ScopedTypeVariables #-}

-- | A small test runner, since GHC comes with none.
module Harness
  ( Test,
    runTests,
    shouldBe,
    shouldReturn,
    shouldContain,
    shouldHold,
    failsWith,
    throwsBack,
    withFolder,
    warningsOf,
  )
where

import Control.Exception
import Control.Monad (forM_, unless, when)
import Data.Char (isAscii, isDigit)
import Data.IORef
import Data.List (isInfixOf)
import GHC.Stack (HasCallStack)
import MXLoom
import qualified MXLoom.NDArray as NDArray
import System.Directory (getTemporaryDirectory, removeDirectoryRecursive)
import System.Environment (getArgs)
import System.Exit (exitFailure)
import System.IO
import System.Posix.IO (fdToHandle)
import System.Posix.Temp (mkdtemp)

type Test = (String, IO ())

runTests :: [Test] -> IO ()
runTests tests = do
  setLogHandler quiet
  wanted <- getArgs
  if wanted == ["--serve"]
    then serve tests
    else do
      passed <- mapM passes [test | test@(name, _) <- tests, null wanted || any (`isInfixOf` name) wanted]
      putStrLn (show (length (filter id passed)) ++ " of " ++ show (length passed) ++ " passed")
      when (null passed || not (and passed)) exitFailure

passes :: Test -> IO Bool
passes (name, test) = do
  outcome <- try test
  case outcome of
    Right () -> pure True
    Left (thrown :: SomeException) -> False <$ hPutStrLn stderr ("FAIL " ++ name ++ "\n" ++ show thrown)

-- | Lets @mxloom conform@ ask for the tests one at a time.
serve :: [Test] -> IO ()
serve tests = do
  requests <- hGetContents =<< fdToHandle 3
  answers <- fdToHandle 4
  hSetBuffering answers LineBuffering
  hPutStr answers "{\"type\": \"hello\", \"protocol\": 1, \"language\": \"haskell\", \"capabilities\": [], "
  hPutStrLn answers ("\"functions\": " ++ show (map (filter isAscii . fst) tests) ++ "}")
  forM_ (lines requests) $ \request -> do
    passed <- passes (tests !! read (filter isDigit request))
    hPutStrLn answers ("{\"passed\": " ++ (if passed then "true}" else "false}"))

quiet :: Maybe LogHandler
quiet = Just (\_ _ -> pure ())

infix 1 `shouldBe`, `shouldReturn`, `shouldContain`, `shouldHold`

shouldBe :: (HasCallStack, Eq a, Show a) => a -> a -> IO ()
shouldBe actual expected = unless (actual == expected) (mismatch actual expected)

shouldReturn :: (HasCallStack, Eq a, Show a) => IO a -> a -> IO ()
shouldReturn action expected = action >>= (`shouldBe` expected)

shouldContain :: HasCallStack => String -> String -> IO ()
shouldContain text part = unless (part `isInfixOf` text) (mismatch text part)

-- | Compares an array's elements, to the precision of float32.
shouldHold :: HasCallStack => IO NDArray -> [Double] -> IO ()
shouldHold action expected = do
  actual <- NDArray.toList =<< action
  let close a b = abs (a - b) < 1e-5
  unless (length actual == length expected && and (zipWith close actual expected)) $
    mismatch actual expected

mismatch :: (HasCallStack, Show a) => a -> a -> IO ()
mismatch actual expected = error ("expected " ++ show expected ++ ", but got " ++ show actual)

-- | The action throws an @e@ whose message has this part.
failsWith :: forall e a. (HasCallStack, IsError e) => String -> IO a -> IO ()
failsWith part action = do
  outcome <- try action
  case outcome of
    Left (thrown :: e) -> errorMessage thrown `shouldContain` part
    Right _ -> error "nothing was thrown"

-- | Its reference makes it equal to itself alone.
newtype Unique = Unique (IORef ())

instance Show Unique where show _ = "the test's own exception"

instance Exception Unique

-- | Gives a test an exception to throw in a callback, and expects that very one to come out.
throwsBack :: HasCallStack => (SomeException -> IO a) -> IO ()
throwsBack test = do
  identity <- newIORef ()
  outcome <- try (test (toException (Unique identity)))
  either (\(Unique caught) -> caught == identity) (const False) outcome `shouldBe` True

withFolder :: (FilePath -> IO a) -> IO a
withFolder = bracket (mkdtemp . (++ "/mxloom-") =<< getTemporaryDirectory) removeDirectoryRecursive

warningsOf :: IO a -> IO [String]
warningsOf action = do
  seen <- newIORef []
  let collect level message = when (level == LogLevelWarning) (modifyIORef seen (++ [message]))
  _ <- bracket_ (setLogHandler (Just collect)) (setLogHandler quiet) action
  readIORef seen
