{-# LANGUAGE AllowAmbiguousTypes #-}
{-# LANGUAGE DataKinds #-}
{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE GADTs #-}
{-# LANGUAGE MultiParamTypeClasses #-}
{-# LANGUAGE PolyKinds #-}
{-# LANGUAGE ScopedTypeVariables #-}
{-# LANGUAGE TypeApplications #-}
{-# LANGUAGE TypeFamilies #-}
{-# LANGUAGE TypeOperators #-}
{-# LANGUAGE UndecidableInstances #-}

-- | Named arguments that the compiler checks.
module MXLoom.Internal.Args
  ( Args (Nil),
    Arg (..),
    ArgName,
    (.&),
    Required,
    Optional,
    UnknownValue,
    named,
  )
where

import Data.Kind (Constraint, Type)
import GHC.OverloadedLabels (IsLabel (..))
import GHC.TypeLits
import MXLoom.Internal.Encode
import MXLoom.Internal.Value

infix 3 :=, :=?

infixr 2 .&

-- | A parameter that must be given.
data Required (name :: Symbol) (expected :: Type)

-- | A parameter that may be left out.
data Optional (name :: Symbol) (expected :: Type)

-- | Named arguments for these parameters, in any order: @#axis := 1 .& #name := "sum" .& Nil@.
data Args (params :: [Type]) where
  -- | No more arguments.
  Nil :: NoneRequired params => Args params
  Given :: String -> Value -> Args rest -> Args params

instance Show (Args params) where
  showsPrec _ Nil = showString "Nil"
  showsPrec context (Given _ Omitted rest) = showsPrec context rest
  showsPrec context (Given name value rest) =
    showParen (context > 2) $
      showString ('#' : name ++ " := ") . showsPrec 4 value . showString " .& " . showsPrec 2 rest

-- | One named argument.
data Arg (params :: [Type]) (name :: Symbol) where
  -- | Gives a parameter its value.
  (:=) :: Accepts (Expected name params params) a => ArgName name -> a -> Arg params name
  -- | Gives an optional parameter a value, or with 'Nothing' leaves it out.
  (:=?) ::
    (Accepts (Expected name params params) a, Omissible name params) =>
    ArgName name ->
    Maybe a ->
    Arg params name

-- | A parameter's name, written as a label.
newtype ArgName (name :: Symbol) = ArgName String

instance (label ~ name, KnownSymbol label) => IsLabel label (ArgName name) where
  fromLabel = ArgName (symbolVal (ArgName "" :: ArgName label))

-- | Puts an argument before others.
(.&) :: forall params name. Arg params name -> Args (Without name params) -> Args params
(ArgName name := value) .& rest = Given name (encode @(Expected name params params) value) rest
(ArgName name :=? value) .& rest =
  Given name (maybe Omitted (encode @(Expected name params params)) value) rest

named :: String -> Args params -> Value
named _ Nil = Omitted
named wanted (Given name value rest) = if name == wanted then value else named wanted rest

type family Expected (name :: Symbol) (params :: [Type]) (offered :: [Type]) :: Type where
  Expected name (Required name expected ': _) _ = expected
  Expected name (Optional name expected ': _) _ = expected
  Expected name (_ ': rest) offered = Expected name rest offered
  Expected name '[] offered =
    TypeError
      ( 'Text "The argument #" ':<>: 'Text name ':<>: 'Text " is unknown, or is given twice."
          ':$$: 'Text "Still available:" ':<>: Names offered
      )

type family Names (params :: [Type]) :: ErrorMessage where
  Names '[] = 'Text ""
  Names (Required name _ ': rest) = 'Text " #" ':<>: 'Text name ':<>: Names rest
  Names (Optional name _ ': rest) = 'Text " #" ':<>: 'Text name ':<>: Names rest

type family Without (name :: Symbol) (params :: [Type]) :: [Type] where
  Without name (Required name _ ': rest) = rest
  Without name (Optional name _ ': rest) = rest
  Without name (other ': rest) = other ': Without name rest
  Without _ '[] = '[]

type family NoneRequired (params :: [Type]) :: Constraint where
  NoneRequired '[] = ()
  NoneRequired (Optional _ _ ': rest) = NoneRequired rest
  NoneRequired (Required name _ ': _) =
    TypeError ('Text "The required argument #" ':<>: 'Text name ':<>: 'Text " is missing.")

type family Omissible (name :: Symbol) (params :: [Type]) :: Constraint where
  Omissible name (Optional name _ ': _) = ()
  Omissible name (Required name _ ': _) =
    TypeError ('Text "The argument #" ':<>: 'Text name ':<>: 'Text " is required: use :=")
  Omissible name (_ ': rest) = Omissible name rest
  Omissible _ '[] = ()

-- | The type error for a label that an enum lacks.
type UnknownValue label enum values =
  'Text "#" ':<>: 'Text label ':<>: 'Text " is not a value of " ':<>: 'Text enum ':<>: 'Text "."
    ':$$: 'Text "Its values are " ':<>: 'Text values
