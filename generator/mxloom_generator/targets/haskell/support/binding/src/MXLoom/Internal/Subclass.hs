{-# LANGUAGE FlexibleContexts #-}

-- | Turns a record of overrides into what the constructor of an extensible class takes.
module MXLoom.Internal.Subclass
  ( override,
    subclass,
    receiver,
    encode,
  )
where

import Control.Exception (throwIO)
import Data.Maybe (catMaybes)
import MXLoom.Internal.Args (Args, named)
import MXLoom.Internal.Encode
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.Value

type Override = (String, [Value] -> IO Value)

override :: Callback f => String -> Maybe f -> Maybe Override
override method = fmap (\function -> (method, apply function))

subclass :: String -> [Maybe Override] -> Value
subclass name candidates =
  ListValue
    [ StringValue name,
      ListValue (map (StringValue . fst) overrides),
      ClosureValue dispatch,
      BoolValue False
    ]
  where
    overrides = catMaybes candidates
    dispatch (StringValue method : arguments)
      | Just function <- lookup method overrides = function arguments
    dispatch _ = throwIO (failure "library" (name ++ " was asked for a method that it lacks"))

receiver :: Args params -> Value
receiver args = case named "overrides" args of
  Omitted -> NoneValue
  given -> given
