{-# LANGUAGE ScopedTypeVariables #-}

-- | The driver's side of the protocol.
module Driver.Server
  ( Server (serverObjects, serverWarnings),
    Wire (..),
    Request (..),
    Call,
    ErrorKind,
    Unrepresentable (..),
    serve,
    serveInside,
    resolve,
  )
where

import Control.Exception
import Control.Monad (forever, replicateM_, when)
import Data.IORef
import Data.List (isPrefixOf)
import Data.Map (Map)
import qualified Data.Map as Map
import Driver.Json
import Driver.Objects
import GHC.IO.Handle (hDuplicate, hDuplicateTo)
import qualified MXLoom
import qualified MXLoom.Base
import System.Exit (ExitCode (ExitSuccess))
import System.IO
import System.Mem (performMajorGC)
import System.Posix.Process (exitImmediately)

data Server = Server
  { serverOutput :: Handle,
    serverCalls :: Map String Call,
    serverErrorKind :: ErrorKind,
    serverObjects :: IORef Objects,
    serverWarnings :: IORef [String]
  }

-- | A value from the suite with its objects looked up, so that a closure holds no others.
data Wire = Plain Json | Known MXLoom.Object | Listed [Wire] | Paired [(Wire, Wire)] | Holding Json [Wire]

data Request = Request
  { requestServer :: Server,
    requestReceiver :: Wire,
    requestArgs :: [(String, Wire)]
  }

type Call = Request -> IO Json

-- | An exception's kind, and what writes each of its fields.
type ErrorKind = SomeException -> Maybe (String, [Server -> IO Json])

newtype Unrepresentable = Unrepresentable String
  deriving (Show)

instance Exception Unrepresentable

newtype Thrown = Thrown Int
  deriving (Show)

instance Exception Thrown

serve :: [(String, Call)] -> ErrorKind -> IO ()
serve calls errorKind = do
  -- Whatever the library prints must not mix with the protocol's messages.
  output <- hDuplicate stdout
  hDuplicateTo stderr stdout
  mapM_ (`hSetEncoding` utf8) [stdin, output]
  hSetBuffering output (BlockBuffering Nothing)
  server <- Server output (Map.fromList calls) errorKind <$> newIORef noObjects <*> newIORef []
  MXLoom.setLogHandler . Just $ \level message ->
    when (level == MXLoom.LogLevelWarning) (modifyIORef (serverWarnings server) (message :))
  send
    server
    [ ("type", Text "hello"),
      ("protocol", Whole 1),
      ("language", Text "haskell"),
      ("capabilities", Items (map Text capabilities)),
      ("forms", Items [Text key | (key, _) <- calls, "syntax." `isPrefixOf` key])
    ]
  forever (receive >>= answer server)
  where
    capabilities = ["callbacks", "scopes", "warnings", "collect", "cycles", "subclasses", "static_members"]

-- | Serves messages inside a callback or a scope, until one ends it.
serveInside :: Server -> [(String, Json)] -> IO Wire
serveInside server announcement = send server announcement >> loop
  where
    loop = do
      message <- receive
      case (member "type" message, member "token" message) of
        (Text "return", _) -> resolve server (member "value" message)
        (Text "throw", Whole token) -> throwIO (Thrown token)
        _ -> answer server message >> loop

receive :: IO Json
receive = do
  ended <- isEOF
  -- An exception would be caught on its way out of a callback.
  when ended (exitImmediately ExitSuccess)
  either (fail . show) pure . parseJson =<< getLine

send :: Server -> [(String, Json)] -> IO ()
send server members = do
  warnings <- atomicModifyIORef' (serverWarnings server) (\texts -> ([], reverse texts))
  hPutStrLn (serverOutput server) . renderJson . Members $
    members ++ [("warnings", Items (map Text warnings)) | not (null warnings)]
  hFlush (serverOutput server)

answer :: Server -> Json -> IO ()
answer server message = send server =<< either failed (pure . returned) =<< try (perform server message)
  where
    returned value = [("type", Text "result"), ("value", value)]
    failed (thrown :: SomeException)
      | Just (Thrown token) <- fromException thrown = pure [("type", Text "thrown"), ("token", Whole token)]
      | Just (Unrepresentable why) <- fromException thrown = pure (explained "unrepresentable" why)
      | Just (kind, fields) <- serverErrorKind server thrown,
        Just (own :: MXLoom.MXLoomError) <- fromException thrown = do
        written <- mapM ($ server) fields
        pure $
          ("kind", Text kind) : explained "error" (MXLoom.errorMessage own) ++ [("fields", Items written) | not (null written)]
      | otherwise = pure (explained "fault" (displayException thrown))
    explained outcome why = [("type", Text outcome), ("message", Text why)]

perform :: Server -> Json -> IO Json
perform server message = case member "type" message of
  Text "call"
    | Text key <- member "function" message,
      Just call <- Map.lookup key (serverCalls server),
      Members args <- member "args" message -> do
      receiver <- resolve server (member "receiver" message)
      call . Request server receiver =<< mapM (traverse (resolve server)) args
  Text "drop" | Items numbers <- member "objects" message -> Null <$ mapM_ forget [n | Whole n <- numbers]
  Text "collect" -> replicateM_ 2 performMajorGC >> Whole <$> MXLoom.Base.liveHandles
  _ -> fail ("cannot serve " ++ renderJson message)
  where
    forget number = do
      rest <- dropObject number <$> readIORef (serverObjects server)
      maybe (noSuchObject number) (writeIORef (serverObjects server) $!) rest

resolve :: Server -> Json -> IO Wire
resolve server json = case (json, member "object" json, member "map" json) of
  (Items items, _, _) -> Listed <$> mapM (resolve server) items
  (_, Whole number, _) ->
    maybe (noSuchObject number) (pure . Known) . findObject number =<< readIORef (serverObjects server)
  (_, _, Items pairs) ->
    Paired <$> sequence [(,) <$> resolve server k <*> resolve server v | Items [k, v] <- pairs]
  _ | Items held <- member "holds" json -> Holding json <$> mapM (resolve server) held
  _ -> pure (Plain json)

noSuchObject :: Int -> IO a
noSuchObject number = fail ("there is no object " ++ show number)
