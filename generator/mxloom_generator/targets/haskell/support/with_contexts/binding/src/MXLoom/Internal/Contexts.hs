
-- | What the library sets up before an action, and ends after it.
module MXLoom.Internal.Contexts (Managed, within) where

import Control.Exception (mask, onException)
import GHC.Stack (HasCallStack)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Decode
import MXLoom.Internal.Object
import MXLoom.Internal.Value

-- | It gives its action a value of type @a@.
data Managed a = Managed Object (Value -> IO a)

instance FromValue a => FromValue (Managed a) where
  decode value = (`Managed` expect "a managed value") <$> decode value

-- | Runs an action. If that throws, the library is told, and the same exception comes out.
within :: HasCallStack => IO (Managed a) -> (a -> IO b) -> IO b
within make action = do
  Managed manager given <- make
  let leave failure = Call.run "host:leave" [ObjectValue manager, failure] :: IO ()
  mask $ \unmasked -> do
    AnyValue value <- Call.run "host:enter" [ObjectValue manager]
    result <- unmasked (action =<< given value) `onException` leave (StringValue "an exception")
    result <$ leave NoneValue
