{-# LANGUAGE ScopedTypeVariables #-}
-- Every call runs this, so it is optimized even when the rest is not.
{-# OPTIONS_GHC -O -fno-ignore-interface-pragmas #-}

-- | Calls into the runtime, and callbacks from it.
module MXLoom.Internal.Call
  ( run,
    runLocated,
    runInterruptibly,
    runWithin,
    encode,
    named,
    chosenName,
    chosenSettings,
  )
where

import Control.Concurrent.MVar
import Control.Exception
import Control.Monad (void)
import Data.Dynamic (toDyn)
import Data.IORef (readIORef)
import Data.Int (Int32)
import Data.Maybe (listToMaybe)
import Foreign.ForeignPtr (withForeignPtr)
import Foreign.Marshal.Alloc (allocaBytes)
import Foreign.Marshal.Utils (fillBytes, maybeWith)
import Foreign.Ptr (Ptr, nullPtr)
import Foreign.StablePtr (castPtrToStablePtr, deRefStablePtr)
import Foreign.Storable (peekByteOff, pokeByteOff)
import GHC.Stack
import MXLoom.Internal.Args (named)
import MXLoom.Internal.Cycles (collectCycles)
import MXLoom.Internal.Decode
import MXLoom.Internal.Encode (encode)
import MXLoom.Internal.Errors (failure, userFrames, withFields)
import MXLoom.Internal.Interrupt
import MXLoom.Internal.Lifetime
import MXLoom.Internal.Marshal
import MXLoom.Internal.Native
import MXLoom.Internal.Object
import MXLoom.Internal.ThreadLocal
import MXLoom.Internal.Value
import System.IO.Unsafe (unsafePerformIO)

-- | Calls the function that has this key.
run :: (HasCallStack, FromValue a) => String -> [Value] -> IO a
run = runAt id Nothing

-- | Also tells the runtime where the user's code made the call.
runLocated :: (HasCallStack, FromValue a) => String -> [Value] -> IO a
runLocated = runAt id (snd <$> listToMaybe (userFrames callStack))

-- | For a function that may take long.
runInterruptibly :: (HasCallStack, FromValue a) => String -> [Value] -> IO a
runInterruptibly key arguments =
  withInterruption $ \interruption -> runAt (stoppable interruption) Nothing key arguments

-- | Calls a function that returns a scope, and runs an action in that scope.
runWithin :: HasCallStack => String -> [Value] -> IO a -> IO a
runWithin key arguments action =
  withObject (run key arguments) $ \scope -> locally scopes scope action

-- | A callee that is given a class's name can add settings that only it knows, such as a batch size.
chosenName :: Value -> Value
chosenName (RecipeValue name _ _) = StringValue name
chosenName other = other

-- | The map of settings that goes with 'chosenName'.
chosenSettings :: HasCallStack => Value -> Value -> Value
chosenSettings (RecipeValue name _ _) (MapValue ((key, _) : _)) =
  throw (failure "value" ("set " ++ show key ++ " in the " ++ name ++ "Options, not beside them"))
chosenSettings (RecipeValue _ settings _) _ =
  MapValue [(StringValue key, value) | (key, value) <- settings, isGiven value]
  where
    isGiven Omitted = False
    isGiven _ = True
chosenSettings _ given = given

runAt :: (HasCallStack, FromValue a) => (IO Int32 -> IO Int32) -> Maybe SrcLoc -> String -> [Value] -> IO a
runAt perform place key arguments = do
  native <- library
  relievePressure (mask_ (tell native "host:collected" []))
  count <- evaluate (fromIntegral (length arguments))
  result <- mask_ $
    withCaller place $ \caller -> withText key $ \function ->
      withValues native arguments $ \slots ->
        receive native (\outcome -> perform (nativeCall native caller function slots count outcome))
  either raise (expect ("the result of " ++ key)) result

scopes :: ThreadLocal Object
scopes = unsafePerformIO newThreadLocal
{-# NOINLINE scopes #-}

withCaller :: Maybe SrcLoc -> (Ptr () -> IO a) -> IO a
withCaller place action = do
  scope <- current scopes
  maybeWith (withForeignPtr . objectCount) scope $ \_ ->
    maybeWith (withText . srcLocFile) place $ \file -> allocaBytes 24 $ \caller -> do
      pokeByteOff caller 0 (maybe 0 objectHandle scope)
      pokeByteOff caller 8 file
      pokeByteOff caller 16 (maybe 0 srcLocStartLine place)
      action caller

statusOk, statusError :: Int32
statusOk = 1
statusError = 2

-- | Reads the error or the value that a C function leaves in a result.
receive :: Native -> (Ptr Slot -> IO Int32) -> IO (Either Value Value)
receive native fill = allocaBytes resultSize $ \result -> do
  fillBytes result 0 resultSize
  status <- fill result
  storage <- peekByteOff result slotSize
  value <-
    if storage == 0
      then peekValue native result
      else peekValue native result `finally` nativeRelease native storage
  pure $! if status == statusOk then Right value else Left value
  where
    resultSize = slotSize + 8

raise :: HasCallStack => Value -> IO a
raise (ListValue [_, _, _, ExceptionValue thrown]) = throwIO thrown
raise (ListValue [StringValue kind, StringValue message, _, _, ListValue fields]) =
  throwIO (withFields (map toDyn fields) (failure kind message))
raise (ListValue (StringValue kind : StringValue message : _)) = throwIO (failure kind message)
raise _ = throwIO (failure "library" "the runtime failed without giving a reason")

opened :: MVar (Maybe Native)
opened = unsafePerformIO (newMVar Nothing)
{-# NOINLINE opened #-}

-- | The library, which the first call opens.
library :: HasCallStack => IO Native
library = readMVar opened >>= maybe (modifyMVar opened (fmap remember . maybe start pure)) pure
  where
    remember native = (Just native, native)
    start = do
      native <- openNative invoke
      outcome <- withText "@CHECKSUM@" (receive native . nativeOpen native)
      case outcome of
        Right _ -> native <$ offerServices native
        Left (ListValue (_ : StringValue message : _)) ->
          throwIO (failure "library" ("cannot use " ++ nativePath native ++ ": " ++ message))
        Left other -> raise other
    offerServices native = do
      tell native "host:poll" [ClosureValue (\_ -> NoneValue <$ poll)]
      tell native "host:collect" [ClosureValue collectCycles]

-- | Calls one of the ABI's own functions, which give no result.
tell :: HasCallStack => Native -> String -> [Value] -> IO ()
tell native key arguments = withText key $ \function -> withValues native arguments $ \slots ->
  void (receive native (nativeCall native nullPtr function slots (fromIntegral (length arguments))))

-- | Runs a closure for the runtime. GHC gives it a new thread, so the scope is set again.
invoke :: Invoke
invoke context scopeSlot slots count ticket = mask $ \unmasked -> do
  native <- library
  let reply status value = withValues native [value] (nativeReply native ticket status)
      refuse (thrown :: SomeException) = do
        message <- describe thrown
        reply statusError (ListValue [StringValue message, ExceptionValue thrown])
  handle refuse $ do
    scope <- if scopeSlot == nullPtr then pure NoneValue else peekValue native scopeSlot
    arguments <- peekValues native (fromIntegral count) slots
    ClosureValue closure <- readIORef =<< deRefStablePtr (castPtrToStablePtr context)
    reply statusOk =<< maybe id (locally scopes) (decode scope) (unmasked (closure arguments))

-- | An exception's text, which may itself throw when it is evaluated.
describe :: SomeException -> IO String
describe thrown = handle unshowable (text <$ evaluate (foldr seq () text))
  where
    text = map printable (take 10000 (displayException thrown))
    printable c = if '\xD800' <= c && c <= '\xDFFF' then '\xFFFD' else c
    unshowable (_ :: SomeException) = pure "an exception that cannot be shown"
